"""Compares the sources that were found with what a dataset holds, and decides what to read.

A source whose fate hangs on another that is yet to be read waits for the next round's plan.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from lpc.files.location import Location
from lpc.ingestion.describing import listed, located, nearest_training, unread_row
from lpc.ingestion.plan.matching import Incoming, Matcher, companions, covers
from lpc.records import Source, SourceRow, digest, same_content
from lpc.sources.discovery.roles import OUTRANKED
from lpc.sources.file_names import title_of


class Reading(NamedTuple):
    source: Source
    row: SourceRow  # as far as it is known before the source is read
    replaces: list[SourceRow] = []  # noqa: RUF012
    copies: list[Source] = []  # noqa: RUF012

    @property
    def files(self) -> list[Source]:
        return [self.source, *self.copies]

    @property
    def earlier(self) -> list[SourceRow]:
        """The rows that it replaces, without the lone subtitle files that it absorbs."""
        kind = self.source.kind
        return [row for row in self.replaces if row.kind != "subtitles" or kind == "subtitles"]

    @property
    def work(self) -> str:
        if self.source.only_embeds:
            return "embed again"
        if self.source.stored_frames:
            return "pair again, with no decoding"
        return "read again" if self.earlier else "read"


@dataclass
class IngestPlan:
    todo: list[Reading] = field(default_factory=list)
    later: list[Source] = field(default_factory=list)
    changed: dict[str, SourceRow] = field(default_factory=dict)  # moved, or listed otherwise
    ids: dict[str, str] = field(default_factory=dict)  # each found source's row, by its key
    notes: list[str] = field(default_factory=list)
    missing: set[str] = field(default_factory=set)  # ids of the rows whose file has gone


class Survey(NamedTuple):
    """What a search of the user's files showed."""

    sources: list[Source]
    ignored: Mapping[str, str] = {}
    searched: str = ""


def plan_ingest(
    survey: Survey,
    rows: list[SourceRow],
    missing: Collection[str] = (),
    tried: Collection[str] = (),
) -> IngestPlan:
    """The sources whose keys are in `tried` are not read again."""
    return _Planner(survey, [row for row in rows if row.status == "ok"], missing).plan(tried)


def embeddings_to_redo(rows: Iterable[SourceRow], spaces: Mapping[str, str]) -> list[Reading]:
    """A change of encoder reaches every source, whether or not its files can be found."""
    return [
        Reading(
            replace(row.source(), stored_frames=row, only_embeds=True, size=row.stored_bytes),
            replace(row, image_space=spaces["image_space"], text_space=spaces["text_space"]),
            [row],
        )
        for row in rows
        if row.status == "ok" and row.tables_to_embed(spaces)
    ]


class _Planner:
    def __init__(self, survey: Survey, rows: list[SourceRow], missing: Collection[str]) -> None:
        self.survey, self.rows, self.missing = survey, rows, missing
        self.videos: dict[str | None, SourceRow] = {
            row.content: row for row in rows if row.kind == "video" and row.content
        }
        self.videos |= {row.path: row for row in rows if row.kind == "video"}
        self.matcher = Matcher(list(map(self._hearing, survey.sources)), rows, missing)
        self.taken = {row.source_id for row in rows}
        # Of a broadcast's video and games, only one holds its lines.
        self.holders: dict[str | None, SourceRow] = {
            row.subtitles_content: row
            for row in sorted(rows, key=lambda row: row.kind != "events")
            if row.lines and row.subtitles_content and row.kind != "subtitles"
        }
        self.outranked = defaultdict(list)
        for row in rows:
            if row.kind == "subtitles" and survey.ignored.get(row.path) == OUTRANKED:
                self.outranked[_title(row.path)].append(row)
        self.result = IngestPlan()

    def _hearing(self, source: Source) -> Source:
        """A log with no subtitles takes its video's lines, and is read again as they change."""
        if source.kind != "events" or source.subtitles or not source.video_content:
            return source
        video = self.videos.get(source.video)
        if video is None or video.content != source.video_content:
            video = self.videos.get(source.video_content)
        if video is None or not video.lines:
            return source
        return replace(source, stored_lines=video, speech=speech_of(video))

    def plan(self, tried: Collection[str]) -> IngestPlan:
        candidates = list(map(self._checked, self.matcher.candidates()))
        unread = [c for c in candidates if not c.is_covered and c.source.key not in tried]
        waits = _Waits([incoming.source for incoming in unread])
        for incoming in candidates:
            source = incoming.source
            if source.key not in tried and waits.for_another(incoming):
                self.result.later += [source, *incoming.copies]
            elif incoming.is_covered:
                self._keep(incoming)
            elif source.key not in tried:
                self._read(incoming, waits)
        self._find_missing()
        return self.result

    def _checked(self, incoming: Incoming) -> Incoming:
        """Rechecks whether the row is current, given which source stores its subtitles' lines."""
        source, row = incoming.source, incoming.row
        holder = self.holders.get(source.subtitles_content)
        if source.kind == "subtitles" and holder and not incoming.is_covered:
            return replace(incoming, row=holder, is_covered=True)
        if source.kind == "events" and source.subtitles and row and incoming.is_covered:
            is_doubled = row.lines and holder is not row
            is_lost = row.pairs and holder is None and not source.video
            if (is_doubled or is_lost) and companions(source) == companions(row):
                return replace(incoming, is_covered=False)
        return incoming

    def _as_listed(self, incoming: Incoming) -> Source:
        """Identical files are one source, and so can have only one split."""
        source, row = incoming.source, incoming.row
        every = source, *incoming.copies
        asked = [(file.path, file.split) for file in every if file.split]
        if row and asked and row.split != source.split and row.path != source.path:
            asked += [] if self.matcher.has_left(row) else [(row.path, row.split)]
        if lister := next((file for file in every if file.manifest), None):
            labels = {key: getattr(lister, key) for key in ("manifest", "group", "game")}
            source = replace(source, split=nearest_training(*dict(asked).values()), **labels)
        for path, split in asked:
            if split != source.split and any(file.path == path for file in every):
                other = next(path for path, split in asked if split == source.split)
                self.result.notes.append(
                    f"{path}: its manifest says {split}, but it is in {source.split} "
                    f"as the same file as {other}"
                )
        return source

    def _keep(self, incoming: Incoming) -> None:
        assert incoming.row
        before = incoming.row
        row = self.result.changed.get(before.source_id, before)
        for source in (incoming.source, *incoming.copies):
            self.result.ids[source.key] = row.source_id
        if (row.kind, row.period) != (incoming.source.kind, incoming.source.period):
            return
        source = self._as_listed(incoming)
        is_whole = companions(source) == companions(row)
        if is_whole or source.path == row.path or self.matcher.has_left(row):
            row = located(listed(row, source), source)
        elif source.manifest:
            row = listed(row, source)
        if row != before:
            self.result.changed[row.source_id] = row

    def _read(self, incoming: Incoming, waits: _Waits) -> None:
        source, row = self._as_listed(incoming), incoming.row
        alike = (r for r in self.matcher.by_content[source.content] if r.kind == source.kind)
        twin = next((twin for twin in alike if same_content(twin, source)), None)
        is_same = row is not None and same_content(row, source)
        source = replace(source, source_id=self._id_for(source, row, is_same))
        # Captioned images are left out: their captions file also says which images there are.
        if twin and source.kind in ("video", "frames"):
            source = replace(source, stored_frames=twin, checksum=source.checksum or twin.checksum)
        if row and is_same and not source.subtitles and not source.stored_lines:
            holder = row if row.lines else self.holders.get(row.subtitles_content)
            source = replace(source, stored_lines=holder)
        if source.kind == "events":
            source = replace(source, lines_elsewhere=not self._holds_lines(source, row, waits))
        reading = Reading(source, SourceRow("", "", "", source.kind), copies=incoming.copies)
        reading = reading._replace(replaces=[*filter(None, [row]), *self._superseded(source)])
        unread = unread_row(source, next(iter(reading.earlier), None))
        self.result.todo.append(reading._replace(row=unread))
        for file in (source, *incoming.copies):
            self.result.ids[file.key] = source.source_id

    def _id_for(self, source: Source, row: SourceRow | None, is_same: bool) -> str:
        if row and (is_same or row.content is None):
            return row.source_id
        source_id = digest(source.content or source.path, source.period)
        while source_id in self.taken:  # the same file, with other companions
            source_id = digest(source_id)
        self.taken.add(source_id)
        return source_id

    def _holds_lines(self, source: Source, row: SourceRow | None, waits: _Waits) -> bool:
        if not source.subtitles:
            return row is not None and source.stored_lines is row
        holder = self.holders.get(source.subtitles_content)
        if holder is None and not source.video:
            return waits.speakers.setdefault(source.subtitles_content, source.key) == source.key
        return holder is not None and holder is row

    def _superseded(self, source: Source) -> Iterator[SourceRow]:
        """The rows that a new source replaces.

        Those are the same log cut another way, whole or in periods, and its subtitle file if that
        was ingested alone.
        """
        by_path, by_content = self.matcher.by_path, self.matcher.by_content
        here = [*by_path[source.path], *by_content[source.content]]
        rows = [row for row in here if (row.period is None) != (source.period is None)]
        if source.subtitles:
            here = [*by_path[source.subtitles], *self.outranked[_title(source.subtitles)]]
            rows += [row for row in here if row.kind == "subtitles"]
        rows = [row for row in rows if row.source_id not in self.matcher.claimed]
        if source.kind != "subtitles":
            rows += [r for r in by_content[source.subtitles_content] if r.kind == "subtitles"]
        yield from {row.source_id: row for row in rows}.values()

    def _find_missing(self) -> None:
        replaced = {row.source_id for reading in self.result.todo for row in reading.replaces}
        for row in self.rows:
            if row.source_id in self.matcher.claimed or row.source_id in replaced:
                continue
            is_in_view = f"{row.path}/".startswith(f"{self.survey.searched}/")
            if row.source_id in self.missing or (is_in_view and self.matcher.has_left(row)):
                self.result.missing.add(row.source_id)


class _Waits:
    """What the sources that are yet to be read will add, which others may have to wait for."""

    def __init__(self, unread: list[Source]) -> None:
        self.by_content = defaultdict(list)
        self.subtitles: set[str | None] = set()
        self.speakers: dict[str | None, str] = {}  # subtitles -> key of the source to store them
        for source in unread:
            self.by_content[source.content].append(source)
            if source.subtitles_content and source.kind != "subtitles":
                self.subtitles.add(source.subtitles_content)
                if source.kind != "events":
                    self.speakers[source.subtitles_content] = source.key

    def for_another(self, incoming: Incoming) -> bool:
        source, row = incoming.source, incoming.row
        has_unread_video = source.video_content and source.video_content in self.by_content
        if has_unread_video and (not source.subtitles or (row and row.lines)):
            return True
        if source.kind == "subtitles":
            return source.content in self.subtitles
        others = self.by_content.get(source.content, ()) if source.content and not row else ()
        return any(covers(other, source) and not covers(source, other) for other in others)


def speech_of(video: SourceRow) -> str:
    return digest(video.content, video.subtitles_content, video.speech)


def _title(subtitles: str) -> tuple[Location, str]:
    return Location(subtitles).parent, title_of(Location(subtitles))
