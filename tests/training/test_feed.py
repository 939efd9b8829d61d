import numpy as np
import pytest

from lpc.settings import TrainSettings
from lpc.training.feed import Feed
from lpc.training.group import Group

SOURCES = [(range(100 * n, 100 * n + 10 + n), 10 + n) for n in range(12)]
EVERYTHING = sorted(number for source, _ in SOURCES for number in source)
RESIDENT, STREAMED = 1, 100 * 8 / 2**20


def feeds(workers, buffer_mb):
    def load(source):
        return [(np.array(number),) for number in source]

    settings = TrainSettings(batch_size=6, buffer_mb=buffer_mb)
    return [Feed(SOURCES, load, settings, Group(rank, workers)) for rank in range(workers)]


def numbers(batches):
    return [[int(example[0]) for example in batch] for batch in batches]


@pytest.mark.parametrize("buffer_mb", [RESIDENT, STREAMED])
@pytest.mark.parametrize("workers", [1, 4])
def test_workers_keep_step_and_validation_drops_nothing(workers, buffer_mb):
    group = feeds(workers, buffer_mb)
    assert (group[0].resident is None) == (buffer_mb == STREAMED)
    steps = list(zip(*(numbers(feed.shuffled(0)) for feed in group), strict=True))
    assert [sum(map(len, step)) for step in steps] == [6] * (len(EVERYTHING) // 6)
    assert len({n for step in steps for batch in step for n in batch}) > 0.8 * len(EVERYTHING)
    assert sorted(n for f in group for batch in numbers(f.in_order()) for n in batch) == EVERYTHING


@pytest.mark.parametrize("buffer_mb", [RESIDENT, STREAMED])
def test_an_epoch_is_repeatable_and_mixes_sources(buffer_mb):
    (feed,) = feeds(1, buffer_mb)
    epoch = numbers(feed.shuffled(3))
    assert epoch == numbers(feed.shuffled(3)) != numbers(feed.shuffled(4))
    assert np.mean([len({number // 100 for number in batch}) for batch in epoch]) > 2
