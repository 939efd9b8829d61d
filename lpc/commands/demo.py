"""`lpc demo`: the whole pipeline on the bundled sample, and what it wrote."""

from collections.abc import Iterator
from dataclasses import replace
from importlib import resources

from lpc.commands.commentate import commentate
from lpc.commands.commentated import Commentated
from lpc.commands.evaluate import Evaluated
from lpc.commands.review import review
from lpc.commands.run import Chain, run
from lpc.files.location import Location, PathLike
from lpc.files.text import clock
from lpc.outputs.commentary import read_comments
from lpc.sources.file_names import stem

REFERENCE = "generated captions"
LINES_SHOWN = 8


def demo(out: PathLike) -> Chain:
    """Learns from the sample, writes for a video that was held out, and casts a match."""
    sample, folder = Location(str(resources.files("lpc") / "sample")), Location.of(out)
    chain = run(sample, out, reference=REFERENCE)
    written, cast, pages = folder / "commentary", folder / "cast", folder / "review"
    names = {f"{name}.mp4" for s in chain.stages if isinstance(s, Commentated) for name in s.lines}
    notes: list[str] = []
    for video in (file for file in (sample / "videos").files() if file.name in names):
        notes += _excerpt(f"Commentary of the video {video.name}", written, video)
        review(video, pages, run=written, reference=REFERENCE)
    log = sample.parent / "showcase" / "final.json"
    commentate(log, cast, casters=2)
    notes += _excerpt(f"The narrator's cast of the match {log.name}", cast, log, 0.5)
    reviewed = review(log, pages, run=cast)
    notes += [
        "",
        "The captions are generated and the matches simulated: the scores only show that it works.",
        "Reports:",
        *(f"  {stage.report}" for stage in chain.stages if isinstance(stage, Evaluated)),
        f"To watch, edit and rate the commentary, open {reviewed.index}",
    ]
    return replace(chain, notes=notes)


def _excerpt(title: str, folder: Location, source: Location, share: float = 0) -> Iterator[str]:
    """Some lines in a row, from that share of the way through."""
    lines = read_comments(folder / f"{stem(source)}.jsonl")
    yield from ("", f"{title}:")
    for line in lines[round(share * len(lines)) :][:LINES_SHOWN]:
        yield f"  {clock(line.start):>5}  {f'{line.speaker}: ' * bool(line.speaker)}{line.text}"
