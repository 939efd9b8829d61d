"""Small generated archives, and ways to watch or kill an ingest of them."""

import json
import os
import random
from contextlib import contextmanager
from itertools import count

import pytest

from lpc.files.location import Location
from lpc.storage.dataset import Dataset
from tests.footage import steady, write_srt, write_video


def write_log(path, seed, events=8):
    """All have one size, and one modification time."""
    rng = random.Random(seed)
    rows = [
        {"time": 100 * (n + 1) + rng.randrange(90), "type": rng.choice(["goal", "foul", "save"])}
        | {"actor": rng.choice(["Ada", "Bob", "Cyd"]), "subject": f"match {seed:06}"}
        for n in range(events)
    ]
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    os.utime(path, (1e9, 1e9))
    return path


def write_clip(stem, seconds=3, words=None):
    video = write_video(stem, steady(seconds))
    if words:
        write_srt(video.with_suffix(".srt"), [(0, 2, words)])
    return video


def held(dataset):
    """Each finished source's row, by its path."""
    return {row.path: row for row in Dataset.open(dataset).finished()}


def identities(dataset):
    return {(row.source_id, row.group, row.split) for row in Dataset.open(dataset).sources()}


class Killed(BaseException):
    pass


@contextmanager
def killed_after(changes):
    """Lets so many files appear or go. After that the disk is as a dead process left it."""
    made = count()

    def mortal(change):
        def call(*arguments):
            if next(made) >= changes:
                raise Killed
            return change(*arguments)

        return call

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(os, "replace", mortal(os.replace))
        patch.setattr(Location, "delete", mortal(Location.delete))
        yield
