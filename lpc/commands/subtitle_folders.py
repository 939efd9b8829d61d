"""Finds each source's file in a folder of anyone's subtitles, for `evaluate` and `review`."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from lpc.files.location import Location
from lpc.outputs.commentary import possible_stems
from lpc.records import Source, SourceRow
from lpc.sources import file_names
from lpc.storage.receipts import Subject, is_generated, receipt_for, subject_of

# Of a source's files, one that was edited is taken, or else the first of these forms.
SUFFIXES = tuple(dict.fromkeys((".srt", ".vtt", *file_names.SUBTITLE_SUFFIXES, ".json", ".jsonl")))


def stems_of(source: Source | SourceRow) -> list[str]:
    """Shortest first: those that `commentate` writes, then that of the source's video."""
    video = [file_names.stem(Location(source.video))] if source.video else []
    return [*possible_stems(source if isinstance(source, Source) else source.source()), *video]


def files_for(folder: Location, sources: Sequence[Source | SourceRow]) -> list[Location | None]:
    by_stem: defaultdict[str, list[Location]] = defaultdict(list)
    inputs = {path for source in sources for path in (source.path, source.details)}
    for file in folder.files(recursive=True):
        is_wanted = file.suffix in SUFFIXES and file.uri not in inputs
        if is_wanted and not file_names.is_hidden(file, folder):
            below = file.uri.removeprefix(f"{folder.uri}/").removesuffix(file.name)
            for stem in {file_names.stem(file), file_names.title_of(file)}:
                by_stem[file_names.folded(below + stem)].append(file)
    stems = [list(map(file_names.folded, stems_of(source))) for source in sources]
    recordings = {source.video for source in sources}  # a log and its video are one game
    games = (
        each for source, each in zip(sources, stems, strict=True) if source.path not in recordings
    )
    uses = Counter(stem for each in games for stem in set(each))

    def is_about(file: Location, stem: str, source: Source | SourceRow) -> bool:
        """lpc's files say which source they are about. Another's stem must fit only one."""
        subject = subject_of(file)
        return Subject.of(source).includes(subject) and (uses[stem] <= 1 or bool(subject.content))

    return [
        min(
            (
                file
                for stem in each
                for file in by_stem.get(stem, ())
                if is_about(file, stem, source)
            ),
            key=lambda file: (not _is_edited(file), SUFFIXES.index(file.suffix), len(file.name)),
            default=None,
        )
        for source, each in zip(sources, stems, strict=True)
    ]


def _is_edited(file: Location) -> bool:
    return receipt_for(file).exists() and not is_generated(file)


def detailed_form(file: Location) -> Location | None:
    """The JSON Lines, with evidence, that stand for a file. Edited subtitles have none."""
    detailed = file.parent / f"{file_names.stem(file)}.jsonl"
    is_pair = is_generated(file) and detailed.exists() and is_generated(detailed)
    return file if file.suffix == ".jsonl" else detailed if is_pair else None
