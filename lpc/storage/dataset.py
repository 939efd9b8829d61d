"""A dataset: `<table>/<shard>.parquet`. A source has all of its rows in one shard.

Work in progress stays under `_staging`, and `commits` moves it into place.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa

from lpc.errors import LpcError
from lpc.files.location import Location, PathLike
from lpc.records import SourceRow, digest
from lpc.settings import IngestSettings
from lpc.storage.file_index import FileIndex
from lpc.storage.metadata import is_taken, read_versioned, write_metadata
from lpc.storage.shards import SourceReader
from lpc.storage.source_index import SourceIndex, read_rows, write_rows

METADATA = "dataset.json"
STAGING = "_staging"
JOURNALS = "journals"
FILE_INDEX = "_index/files.cache"


@dataclass(frozen=True)
class Note:
    """A small JSON file of a dataset, which exists only while it has something to say."""

    file: Location

    def read(self) -> Any:
        try:
            return self.file.read_json()
        except FileNotFoundError:
            return None

    def write(self, value: Any) -> None:
        if value:
            self.file.write_json(value)
        else:
            self.file.delete()


@dataclass(frozen=True)
class Dataset:
    root: Location
    settings: dict[str, Any]
    encoders: dict[str, dict[str, str]]  # role -> name and revision
    id: str = ""  # stays the same when the dataset moves
    needs_upgrade: bool = False  # from format 1, before its rows may change

    @classmethod
    def open(cls, path: PathLike) -> Dataset:
        root = Location.of(path)
        version, values = read_versioned(root / METADATA, "an lpc dataset")
        if version == 1:
            values |= {"id": digest(root.uri), "needs_upgrade": True}
        values["settings"] = IngestSettings().essentials() | values["settings"]
        return cls(root, **values)

    @classmethod
    def find(cls, path: PathLike) -> Dataset | None:
        """The dataset there, or None if one can be created there."""
        root = Location.of(path)
        return cls.open(root) if is_taken(root / METADATA, "an lpc dataset") else None

    def save(self) -> None:
        values = {"id": self.id, "settings": self.settings, "encoders": self.encoders}
        write_metadata(
            self.root / METADATA, values | ({"needs_upgrade": True} if self.needs_upgrade else {})
        )

    def file(self, table: str, shard: str) -> Location:
        return self.root / table / f"{shard}.parquet"

    @property
    def index(self) -> SourceIndex:
        return SourceIndex(self.root / "sources", self.root / "_index" / "sources.cache")

    @property
    def files(self) -> FileIndex:
        return FileIndex(self.root / FILE_INDEX)

    @property
    def ignored(self) -> Note:
        """The files that ingest found and did not use, each with why."""
        return Note(self.root / "ignored.json")

    @property
    def missing(self) -> Note:
        """The sources whose file was seen to be gone. A later file at that path is another."""
        return Note(self.root / "missing.json")

    @property
    def unsettled(self) -> Note:
        """The sources whose split is provisional, until their change has been regrouped."""
        return Note(self.root / STAGING / "unsettled.json")

    @property
    def spaces(self) -> dict[str, str]:
        return {f"{role}_space": self.encoders[role]["revision"] for role in ("image", "text")}

    def speech(self, transcribes: bool = True) -> str:
        """Names the way in which a video with no subtitle file gets its lines."""
        way = [self.settings["language"]]
        if transcribes and "speech" in self.encoders:
            way += [self.encoders["speech"]["revision"], str(self.settings["audio_track"])]
        return " ".join(way)

    def sources(self) -> list[SourceRow]:
        return sorted(self.index.rows(), key=lambda row: (row.name, row.source_id))

    def journals(self) -> list[Location]:
        """The journals of commits that are under way, or whose job has died."""
        files = (self.root / STAGING / JOURNALS).files()
        return [file for file in files if re.fullmatch(r"[0-9a-f]{32}\.json", file.name)]

    def finished(self) -> list[SourceRow]:
        """The sources to learn from. Two embedding spaces, or two versions, must never meet."""
        for journal in self.journals():
            with suppress(FileNotFoundError):
                if journal.read_json()["replaces"]:
                    raise LpcError(
                        f"some sources of {self.root} are half replaced; let the `lpc ingest` or "
                        "`lpc remove` finish, or repeat it"
                    )
        rows = [row for row in self.sources() if row.status == "ok"]
        if stale := sum(bool(row.tables_to_embed(self.spaces)) for row in rows):
            raise LpcError(
                f"{stale} sources of {self.root} still have another encoder's embeddings; "
                "repeat `lpc ingest` to finish the change"
            )
        return rows

    def _reader(self, table: str, source: SourceRow) -> SourceReader:
        return SourceReader(self.file(table, source.shard), source.source_id)

    def read(self, table: str, source: SourceRow, columns: list[str] | None = None) -> pa.Table:
        with self._reader(table, source) as reader:
            return reader.read(columns)

    def count(self, table: str, source: SourceRow) -> int:
        with self._reader(table, source) as reader:
            return reader.stretches()[-1][1]

    def stream(
        self, table: str, source: SourceRow, columns: list[str] | None
    ) -> Iterator[pa.Table]:
        """One source's rows, a row group at a time."""
        with self._reader(table, source) as reader:
            yield from (reader.read(columns, *stretch) for stretch in reader.stretches())

    def pairs(
        self, source: SourceRow, columns: list[str], places: Sequence[int]
    ) -> Iterator[pa.Table]:
        """Of the frames that have a line, those at these places. Reads only their row groups."""
        wanted, passed = np.asarray(places), 0
        with self._reader("frames", source) as reader:
            for stretch in reader.stretches():
                count = reader.count_valid("line", *stretch)
                if len(here := wanted[(passed <= wanted) & (wanted < passed + count)]):
                    rows = reader.read(sorted({*columns, "line"}), *stretch)
                    yield rows.filter(rows["line"].is_valid()).take(here - passed)
                passed += count

    def span(
        self, table: str, source: SourceRow, columns: list[str], first: int, stop: int
    ) -> pa.Table:
        """Some of a source's rows, for the price of their row groups."""
        with self._reader(table, source) as reader:
            return reader.read(columns, first, stop)

    def frame_near(self, source: SourceRow, time: float, columns: list[str]) -> dict[str, Any]:
        """The frame closest to a time, for the price of the times and one row group."""
        times = self.read("frames", source, ["time"])["time"].to_numpy()
        place = int(np.abs(times - time).argmin())
        return dict(self.span("frames", source, columns, place, place + 1).to_pylist()[0])

    def spill_file(self, job: str, source_id: str, segment: int, number: int) -> Location:
        return self.root / STAGING / job / f"{source_id}-{segment}-{number}.part"

    def record(self, rows: Iterable[SourceRow]) -> None:
        """Replaces or adds these rows of `sources`, and touches no other table."""
        shards: dict[str, dict[str, SourceRow]] = {}
        for row in rows:
            shards.setdefault(row.shard, {})[row.source_id] = row

        def rewrite(shard: str) -> None:
            file = self.file("sources", shard)
            before = {row.source_id: row for row in read_rows(file)}
            write_rows(file, list((before | shards[shard]).values()))

        with ThreadPoolExecutor(16) as pool:
            list(pool.map(rewrite, shards))
