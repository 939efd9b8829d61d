from itertools import pairwise
from types import SimpleNamespace
from unittest.mock import patch

import numpy as np
import torch
from hypothesis import given
from hypothesis import strategies as st

from lpc.commentary.timeline import Timeline
from lpc.evaluation.ranking import rank_true_lines
from lpc.models.frames.bank import Bank
from lpc.models.frames.base import FrameRetriever
from lpc.models.frames.cnn import FrameCnn, FrameCnnSettings, WideLinear
from lpc.records import Frame
from lpc.settings import resolve
from lpc.storage.pairs import Pairs
from tests.writers import said as comments_of

EYE = np.eye(20, dtype=np.float32)


def test_the_paper_preset_is_the_papers_network():
    settings = resolve(FrameCnnSettings, "paper")
    model = FrameCnn(settings, {"dimensions": 512})
    shapes = [tuple(p.shape) for name, p in model.named_parameters() if name.endswith("weight")]
    assert shapes == [(32, 3, 3, 3), (64, 32, 3, 3), (64, 64, 3, 3), (1024, 16384), (512, 1024)]
    assert (settings.loss, settings.learning_rate, settings.epochs) == ("mse", 0.001, 20)
    assert model.embed(torch.zeros(2, 64, 64, 3, dtype=torch.uint8)).shape == (2, 512)


def test_the_wide_layer_has_a_plain_layers_gradients():
    torch.manual_seed(0)
    layer, x = WideLinear(300, 7), torch.randn(5, 300, requires_grad=True)
    wide, plain = (
        torch.autograd.grad(y.square().sum(), [x, *layer.parameters()])
        for y in (layer(x), torch.nn.Linear.forward(layer, x))
    )
    torch.testing.assert_close(wide, plain, atol=1e-4, rtol=1e-4)


def test_a_picture_query_is_as_distant_as_the_line_that_it_chooses():
    bank = Bank.of([("", ["a", "b"], EYE[:2])])
    source = SimpleNamespace(game=None, group="g", source_id="s", name="n")
    pairs = Pairs(source, [0, 1], [b"", b""], ["a", "b"], [0, 1], EYE[:2], None)
    far_but_nearest_a = (EYE[5] + 0.01 * EYE[0])[None].repeat(2, 0)
    guessed = [(pairs, {"model": far_but_nearest_a})]
    scored = rank_true_lines(guessed, 2, bank, bank, print, lambda v, _: np.ones_like(v[:, :1]))
    assert scored.model["cosine_distance"].value == 0.5


class GivenQueries(FrameRetriever):
    neighbours = 0

    def predict(self, jpegs, images=None):
        return images


class Blurred(GivenQueries):
    """Each frame's query takes in two frames on each side."""

    neighbours = 2

    def view(self, vectors, game):
        padded = np.pad(vectors, ((2, 2), (0, 0)))
        return super().view(vectors + sum(padded[n : n + len(vectors)] for n in range(5)) / 8, game)


def spoken(scenes, lines=20, kind=GivenQueries, at_once=512, **settings):
    texts = [" ".join(f"line{n}word{k}" for k in range(n + 1)) for n in range(lines)]
    model = kind()
    model.bank = Bank.of([("", texts, EYE[:lines])])
    frames = [Frame(float(time), b"", EYE[scene]) for time, scene in enumerate(scenes)]
    timeline = Timeline(frames, duration=len(scenes), frames_at_once=at_once)
    return [(c, texts.index(c.text)) for c in comments_of(model, timeline, **settings)]


@given(st.lists(st.integers(0, 19), min_size=1, max_size=40), st.integers(1, 9))
def test_how_many_frames_come_at_once_changes_no_line(scenes, at_once):
    for kind in (GivenQueries, Blurred):
        assert spoken(scenes, kind=kind, at_once=at_once) == spoken(scenes, kind=kind)


@given(st.lists(st.integers(0, 19), min_size=1, max_size=60))
def test_lines_follow_the_frames_without_overlap_or_repeats(scenes):
    said = spoken(scenes)
    assert all(before.end < after.start for (before, _), (after, _) in pairwise(said))
    assert all(
        comment.end <= len(scenes) and scenes[int(comment.start)] == line for comment, line in said
    )
    assert len({line for _, line in said}) == len(said)


def test_it_speaks_on_a_change_and_only_if_a_line_fits():
    said = spoken([0] * 20 + [9] * 20 + [1] * 20 + [0] * 20, lines=5)
    assert [(comment.start, line) for comment, line in said] == [(0, 0), (40, 1)]


def test_one_setting_says_how_talkative_it_is():
    scenes = np.repeat(range(20), 4)
    counts = [len(spoken(scenes, talkativeness=share)) for share in (0, 0.2, 0.7, 1)]
    assert counts[0] == 0 and counts == sorted(set(counts))


@given(st.integers(1, 300), st.integers(1, 30))
def test_a_search_by_blocks_is_exact(lines, count):
    random = np.random.default_rng(lines)
    vectors, queries = (random.normal(size=(n, 8)).astype(np.float32) for n in (lines, 5))
    with patch.multiple("lpc.models.frames.bank", LINES_AT_ONCE=16, QUERIES_AT_ONCE=2):
        found = Bank.of([("", list(map(str, range(lines))), vectors)]).best(queries, count)
    assert (found == np.argsort(-queries @ vectors.T)[:, :count]).all()
