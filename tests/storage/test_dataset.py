import os
import shutil
from dataclasses import replace

import pytest

from lpc.files.location import Location
from lpc.storage import tables
from lpc.storage.commits import recover
from lpc.storage.dataset import Dataset
from lpc.storage.run import Plan, Run
from tests.support import touch


@pytest.fixture
def copy(dataset, tmp_path):
    return Dataset.open(shutil.copytree(dataset, tmp_path / "dataset"))


def test_the_index_never_hides_a_change(copy):
    first, *rest = copy.sources()
    file = copy.file("sources", first.shard)
    os.utime(copy.index.file, ns=(file.info().mtime_ns,) * 2)
    copy.record([changed := replace(first, frames=first.frames + 1)])
    os.utime(file, ns=(copy.index.file.info().mtime_ns,) * 2)  # within one tick of a coarse clock
    assert copy.sources() == [changed, *rest]
    file.move_to(away := copy.root / "away")
    assert copy.sources() == [row for row in rest if row.shard != first.shard]
    away.move_to(file)
    copy.index.file.write_bytes(b"damaged")
    assert copy.sources() == [changed, *rest]


def test_an_indexed_table_is_read_without_its_files(copy, monkeypatch):
    expected = copy.sources()
    monkeypatch.setattr(tables, "read_parquet", None)
    assert copy.sources() == expected


@pytest.mark.parametrize("places", [[0], [1, 2, 20], range(25)])
def test_pairs_are_found_by_their_place(copy, places):
    row = max(copy.sources(), key=lambda row: row.pairs)
    frames = copy.read("frames", row)
    tables.write_parquet(
        copy.file("frames", row.shard),
        frames.schema,
        [frames.slice(first, 4) for first in range(0, len(frames), 4)],
    )
    paired = frames.filter(frames["line"].is_valid())["time"].to_pylist()
    found = [t for rows in copy.pairs(row, ["time"], places) for t in rows["time"]]
    assert [time.as_py() for time in found] == [paired[place] for place in places]


def test_a_users_files_in_lpcs_folders_are_left_alone(copy, tmp_path):
    theirs = ["dataset/_staging/notes.txt", "dataset/sources/mine.parquet"]
    theirs += ["run/members/0/notes.txt", "run/tensorboard/mine", "run/clusters/mine.json"]
    touch(tmp_path, *theirs, "run/members/0/run.json", f"dataset/_staging/{'0' * 32}/a.part")
    recover(copy)
    Run(Location.of(tmp_path / "run")).start(Plan("m", {}, "", "", {}, {}, []))
    assert copy.sources() and all((tmp_path / name).exists() for name in theirs)
    assert not (tmp_path / "run/members/0/run.json").exists() and not list(tmp_path.rglob("*.part"))
