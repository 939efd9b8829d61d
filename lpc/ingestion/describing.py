"""Fills in a row of `sources`: where its files are, how it is listed, and what reading found."""

from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from lpc.ingestion.splits import split_by_hash
from lpc.records import SPLITS, Source, SourceRow, Split, digest

if TYPE_CHECKING:
    from lpc.ingestion.parts import Outcome

FAILED_SHARD = "f" * 16


def nearest_training(*splits: Split | None) -> Split | None:
    """Of splits that disagree, prefers train, then validation, so that no score is inflated."""
    return min(filter(None, splits), key=SPLITS.index, default=None)


def located(row: SourceRow, source: Source) -> SourceRow:
    """The row, at the place where the source was found. Companions that have gone stay named."""
    return replace(
        row,
        path=source.path,
        subtitles=source.subtitles or row.subtitles,
        details=source.details or row.details,
        video=source.video or row.video,
        video_content=source.video_content or row.video_content,
        checksum=row.checksum or source.checksum,
    )


def listed(row: SourceRow, source: Source) -> SourceRow:
    """The row, with what a manifest or a flag says of the source."""
    if source.manifest:
        labels = {"manifest": source.manifest, "listed_group": source.group}
        row = replace(row, listed_split=source.split, **labels)  # type: ignore[arg-type]
    elif row.manifest and source.path == row.path:
        row = replace(row, manifest=None, listed_split=None)
    if source.game and source.game != row.game:
        row = replace(row, game=source.game, fingerprint=digest(row.fingerprint, source.game))
    return row


def unread_row(source: Source, earlier: SourceRow | None) -> SourceRow:
    """The row of a source that is about to be read. It keeps an earlier version's split."""
    split = source.split or split_by_hash(source.group or source.source_id)
    row = SourceRow(source.source_id, source.path, source.name, source.kind, split=split)
    row = replace(row, group=source.group or source.name, period=source.period)
    if earlier:
        kept = ["name", "group", "split", "listed_group", "separate"]
        kept += ["game"] * (source.kind != "events")
        kept += ["subtitles", "subtitles_content"] * (source.stored_lines is not None)
        row = replace(row, **{key: getattr(earlier, key) for key in kept})
    row = listed(located(row, source), source)
    subtitles = source.subtitles_content or row.subtitles_content
    version = digest(source.content, subtitles, source.details_content)
    return replace(
        row,
        content=source.content,
        subtitles_content=subtitles,
        details_content=source.details_content,
        listed_offset=source.offset,
        speech=source.speech,
        version=version,
        media_version=digest(source.content, source.details_content),
        fingerprint=digest(version, row.game, source.offset, source.speech, source.lines_elsewhere),
    )


def read_row(row: SourceRow, outcome: Outcome, spaces: Mapping[str, str]) -> SourceRow:
    keys = "error", "note", "duration", "frames", "pairs", "events", "offset", "transcribed"
    found: dict[str, Any] = {key: getattr(outcome, key) for key in keys} | dict(spaces)
    return replace(row, game=row.game or outcome.game, **found)


def failed_row(source: Source, cause: str | None) -> SourceRow:
    """The row of a source that failed. Its id comes from its path, not its content."""
    row = unread_row(replace(source, source_id=digest("failed", source.key)), None)
    return replace(row, status="failed", error=cause, shard=FAILED_SHARD)
