"""Random changes to an archive, with ingests between them, against a simple model of the rules."""

import os
import random
import shutil
from collections import Counter
from contextlib import suppress
from itertools import count
from pathlib import Path

import pyarrow.parquet as pq
import pytest

import lpc
from lpc.storage.commits import recover
from lpc.storage.dataset import Dataset
from tests.archive import Killed, killed_after, write_log

EVENTS = 8


class World:
    """A match is known by the seed of its log."""

    def __init__(self, root, rng, ingest):
        self.root, self.out, self.rng, self.run = root / "in", root / "out", rng, ingest
        self.numbers = count()
        self.files = {}  # path -> match
        self.rows = {}  # match -> path
        self.missing = set()  # matches whose path an ingest has seen empty
        self.identities = {}  # match -> id and split

    def new_path(self):
        path = self.root / self.rng.choice("ab") / str(next(self.numbers)) / "events.jsonl"
        path.parent.mkdir(parents=True)
        return path

    def some_file(self):
        return self.rng.choice(sorted(self.files))

    def write(self, path):
        self.files[path] = next(self.numbers)
        write_log(path, self.files[path], EVENTS)

    def add(self):
        self.write(self.new_path())

    def edit(self):
        self.write(self.some_file())

    def reuse_a_path(self):
        self.write(self.rng.choice(sorted(self.rows.values()) or [self.new_path()]))

    def copy(self):
        old = self.some_file()
        self.files[shutil.copy2(old, self.new_path())] = self.files[old]

    def move(self):
        old = self.some_file()
        self.files[old.rename(self.new_path())] = self.files.pop(old)

    def touch(self):
        os.utime(self.some_file())

    def delete(self):
        (path := self.some_file()).unlink()
        del self.files[path]

    def remove(self):
        if self.rows:
            lpc.remove(self.out, path := self.rng.choice(sorted(self.rows.values())))
            self.rows = {match: at for match, at in self.rows.items() if at != path}
            self.check(set(self.rows))

    def expected_after(self, folder):
        """The matches that are found, and which of them replaces which."""
        found = {path: m for path, m in self.files.items() if path.is_relative_to(folder)}
        replaced = {
            old: found[path]
            for old, path in self.rows.items()
            if path in found and found[path] not in self.rows
            if old not in found.values() and old not in self.missing
        }
        return set(found.values()), replaced

    def ingest(self):
        folder = self.rng.choice([self.root, self.some_file().parent.parent])
        found, replaced = self.expected_after(folder)
        self.run(folder, self.out)
        assert len(self.run.read) == len(found - self.rows.keys())
        left = {m for m, path in self.rows.items() if self.files.get(path) != m}
        gone = {m for m in left if self.rows[m].is_relative_to(folder)}
        self.missing = (self.missing | gone) - found
        self.inherit(replaced)
        self.check((self.rows.keys() | found) - replaced.keys())
        assert all(self.files.get(self.rows[match]) == match for match in found)

    def kill(self):
        found, replaced = self.expected_after(self.root)
        with suppress(Killed), killed_after(self.rng.randrange(14)):
            self.run(self.root, self.out)
        assert set(Counter(e["subject"] for e in self.table("events")).values()) <= {EVENTS}
        recover(dataset := Dataset.open(self.out))
        published = found & self.stored().keys()
        self.inherit({old: new for old, new in replaced.items() if new in published})
        self.check(
            (self.rows.keys() | published) - {o for o in replaced if replaced[o] in published}
        )
        ids = dataset.missing.read() or ()
        self.missing = {match for match, (id, _) in self.stored().items() if id in ids}

    def inherit(self, replaced):
        for old, new in replaced.items():
            if old in self.identities:
                self.identities[new] = None, self.identities[old][1]

    def table(self, name):
        return [
            row for f in self.out.glob(f"{name}/*.parquet") for row in pq.read_table(f).to_pylist()
        ]

    def stored(self):
        matches = {event["source_id"]: int(event["subject"][-6:]) for event in self.table("events")}
        return {
            matches[r["source_id"]]: (r["source_id"], r["split"]) for r in self.table("sources")
        }

    def check(self, matches):
        stored, sources = self.stored(), {row["source_id"]: row for row in self.table("sources")}
        assert stored.keys() == matches and len(self.table("sources")) == len(matches)
        for name, each in (("events", EVENTS), ("matches", 1)):
            assert Counter(r["source_id"] for r in self.table(name)) == dict.fromkeys(sources, each)
        assert {row["source_id"] for row in self.table("windows")} == sources.keys()
        unsettled = Dataset.open(self.out).unsettled.read() or ()
        for match, (id, split) in stored.items():
            assert self.identities.get(match, (id, split)) in ((id, split), (None, split))
        self.identities = {
            m: identity for m, identity in stored.items() if identity[0] not in unsettled
        }
        self.rows = {m: Path(sources[id]["path"]) for m, (id, _) in stored.items()}
        self.missing &= matches


@pytest.mark.parametrize("seed", range(int(os.environ.get("LPC_MODEL_SEEDS", 12))))
def test_the_dataset_is_what_the_model_says(ingest, tmp_path, seed):
    world = World(tmp_path, rng := random.Random(seed), ingest)
    steps = [
        "add",
        "edit",
        "reuse_a_path",
        "copy",
        "move",
        "touch",
        "delete",
        "remove",
        "ingest",
        "ingest",
        "ingest",
        "kill",
    ]
    for step in ["add", "add", "ingest", *rng.choices(steps, k=50), "ingest"]:
        getattr(world, step if world.files else "add")()
