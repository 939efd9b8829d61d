from itertools import pairwise
from types import SimpleNamespace
from unittest.mock import patch

import numpy as np
import torch
from hypothesis import given
from hypothesis import strategies as st

from lpc.models.frames import scoring
from lpc.models.frames.bank import Bank
from lpc.models.frames.cnn import FrameCnn, FrameCnnSettings, WideLinear
from lpc.models.frames.speaking import View, speak
from lpc.settings import CommentateSettings, resolve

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
    pairs = scoring.Pairs(source, [0, 1], [b"", b""], ["a", "b"], [0, 1], EYE[:2], None)
    far_but_nearest_a = (EYE[5] + 0.01 * EYE[0])[None].repeat(2, 0)
    guessed = [(pairs, {"model": far_but_nearest_a})]
    scored = scoring.evaluate(guessed, 2, bank, bank, print, lambda v, _: np.ones_like(v[:, :1]))
    assert scored.model["cosine_distance"].value == 0.5


def spoken(scenes, lines=20, **settings):
    texts = [" ".join(f"line{n}word{k}" for k in range(n + 1)) for n in range(lines)]
    bank, queries = Bank.of([("", texts, EYE[:lines])]), EYE[scenes]
    view = View(list(map(float, range(len(scenes)))), len(scenes), queries, bank, 0.3)
    return [(own, texts.index(own.text)) for own in speak(view, CommentateSettings(**settings))]


@given(st.lists(st.integers(0, 19), min_size=1, max_size=60))
def test_lines_follow_the_frames_without_overlap_or_repeats(scenes):
    said = spoken(scenes)
    assert all(before.end < after.start for (before, _), (after, _) in pairwise(said))
    assert all(own.end <= len(scenes) and scenes[int(own.start)] == line for own, line in said)
    assert len({line for _, line in said}) == len(said)


def test_it_speaks_on_a_change_and_only_if_a_line_fits():
    said = spoken([0] * 20 + [9] * 20 + [1] * 20 + [0] * 20, lines=5)
    assert [(own.start, line) for own, line in said] == [(0, 0), (40, 1)]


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
