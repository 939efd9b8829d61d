"""Brings a dataset of format 1 up to date. Only `sources` is rewritten, and no id changes.

That format had a file for each source, which is a shard as it stands. Each step can be repeated,
so a job that dies leaves a dataset that opens, and the next writer goes on.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from itertools import zip_longest

from lpc.errors import LpcError
from lpc.ingestion.duplicates.marks import COLUMNS, Marker, is_current
from lpc.ingestion.plan.planning import speech_of
from lpc.ingestion.plan.staleness import as_it_is_now, version_in_format_1
from lpc.ingestion.regrouping import COPY_NOTE, mark_unsettled
from lpc.records import SourceRow
from lpc.sources.discovery.identity import identify
from lpc.storage.commits import recover, remove_sources, tables_of
from lpc.storage.dataset import Dataset
from lpc.storage.file_index import FileIndex
from lpc.storage.tables import CONTENT, SHARD_FILE

# What shows two sources to be one. The rest of a match is as its release's reader made it.
COMPARED = {table: CONTENT[table].names[1:] for table in ("frames", "lines")}
COMPARED["events"] = ["time", "clock", "type", "team"]


def ready_to_write(
    dataset: Dataset, rows: list[SourceRow], index: FileIndex, check_lock: Callable[[], None]
) -> tuple[Dataset, list[SourceRow]]:
    """What each writer does once it has the lock. Gives the dataset and its rows after that."""
    is_changed = recover(dataset) or dataset.needs_upgrade
    if dataset.needs_upgrade:
        dataset = _upgraded(dataset, index, check_lock)
    return dataset, dataset.sources() if is_changed else rows


def _upgraded(dataset: Dataset, index: FileIndex, check_lock: Callable[[], None]) -> Dataset:
    dataset.save()  # so that an older lpc writes no more to it
    with ThreadPoolExecutor(16) as pool:
        rows = identified(dataset, dataset.sources(), index)
        rows = list(pool.map(lambda row: replace(row, marks=marks_of(dataset, row)), rows))
    check_lock()
    # Other readers take the columns from the first file, so it gains the new ones last.
    first = min((row.shard for row in rows), default="")
    dataset.record(row for row in rows if row.shard != first)
    dataset.record(row for row in rows if row.shard == first)
    shards = {f"{row.shard}.parquet" for row in rows}
    for file in (file for table in CONTENT for file in (dataset.root / table).files()):
        if re.fullmatch(SHARD_FILE, file.name) and file.name not in shards:
            file.delete()  # an ingest died before it wrote the source's row
    groups = set(dataset.unsettled.read() or ())
    mark_unsettled(dataset, (r.source_id for r in rows if groups & {r.group, r.source_id}))
    dataset = replace(dataset, needs_upgrade=False)
    dataset.save()
    return dataset


def identified(dataset: Dataset, rows: list[SourceRow], index: FileIndex) -> list[SourceRow]:
    """The rows, with the content of each whose files are as they were when it was read."""

    def named(row: SourceRow) -> SourceRow:
        if row.status != "ok" or row.content:
            return row
        was_listed = row.group != row.name and COPY_NOTE not in (row.note or "")
        row = replace(row, listed_group=row.group if was_listed else None)
        if row.kind == "video" and not row.subtitles:
            row = replace(row, speech=dataset.speech(bool(row.transcribed or row.lines)))
        with suppress(OSError, LpcError):
            if (source := as_it_is_now(row)) and row.version == version_in_format_1(source):
                (source,) = identify([source], index)
                keys = "content", "checksum", "subtitles_content", "details_content"
                return replace(row, **{key: getattr(source, key) for key in keys})
        return row

    with ThreadPoolExecutor(16) as pool:
        rows = list(pool.map(named, rows))
    # A group was named after one of its sources, which belongs to it too.
    listed = {row.listed_group for row in rows}
    rows = [replace(r, listed_group=r.group) if r.group in listed else r for r in rows]
    return list(with_videos(rows))


def with_videos(rows: list[SourceRow]) -> Iterator[SourceRow]:
    """Format 1 tied a log to its video only by their group and subtitles."""
    videos = defaultdict(list)
    for row in rows:
        if row.kind == "video" and row.status == "ok":
            videos[row.group, row.subtitles].append(row)
    for row in rows:
        found = videos[row.group, row.subtitles] if row.kind == "events" else []
        if len(found) != 1:
            yield row
            continue
        (video,) = found
        speech = speech_of(video) if row.pairs and not row.subtitles else ""
        link = {"video": video.path, "video_id": video.source_id, "video_content": video.content}
        yield replace(row, speech=speech, **link)  # type: ignore[arg-type]


def marks_of(dataset: Dataset, row: SourceRow) -> bytes:
    """Marks computed from the stored rows, since format 1's marks cannot be compared."""
    if is_current(row.marks) or row.status != "ok":
        return row.marks
    marker = Marker()
    for table in tables_of(row) & COLUMNS.keys():
        for rows in dataset.stream(table, row, COLUMNS[table]):
            marker.add(table, rows)
    return marker.marks()


def merge_found_again(dataset: Dataset, rows: list[SourceRow]) -> dict[str, str]:
    """A row whose files had gone before the upgrade has no content to be known by.

    Once they have been read as a new source, the equal rows show that it is the old one. Gives
    the old id for each new one.
    """
    nameless = {
        (row.kind, row.marks): row for row in rows if row.status == "ok" and not row.content
    }
    ids = {}
    for row in rows if nameless else ():
        old = nameless.get((row.kind, row.marks))
        if old and row.content and row.status == "ok" and _has_same_rows(dataset, old, row):
            del nameless[row.kind, row.marks]
            kept = "source_id", "shard", "name", "group", "split", "version", "fingerprint"
            # In this order, since the old row is whole at every moment.
            remove_sources(dataset, [row])
            dataset.record([replace(row, **{key: getattr(old, key) for key in kept})])
            ids[row.source_id] = old.source_id
    return ids


def _has_same_rows(dataset: Dataset, one: SourceRow, other: SourceRow) -> bool:
    def values(table: str, row: SourceRow) -> Iterator[object]:
        for rows in dataset.stream(table, row, COMPARED[table]):
            yield from rows.to_pylist()

    return tables_of(one) == tables_of(other) and all(
        first == second
        for table in tables_of(one) & COMPARED.keys()
        for first, second in zip_longest(values(table, one), values(table, other))
    )
