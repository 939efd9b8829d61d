from itertools import pairwise

import numpy as np
import torch
from hypothesis import given
from hypothesis import strategies as st

from lpc.models.frames.bank import Bank
from lpc.models.frames.cnn import FrameCnn, FrameCnnSettings
from lpc.models.frames.speaking import choose_lines
from lpc.settings import CommentateSettings, resolve


def test_the_paper_preset_is_the_papers_network():
    settings = resolve(FrameCnnSettings, "paper")
    model = FrameCnn(settings, {"dimensions": 512})
    shapes = [tuple(p.shape) for name, p in model.named_parameters() if name.endswith("weight")]
    assert shapes == [(32, 3, 3, 3), (64, 32, 3, 3), (64, 64, 3, 3), (1024, 16384), (512, 1024)]
    assert (settings.loss, settings.learning_rate, settings.epochs) == ("mse", 0.001, 20)
    assert model.embed(torch.zeros(2, 64, 64, 3, dtype=torch.uint8)).shape == (2, 512)


@given(st.lists(st.integers(0, 19), min_size=1, max_size=60))
def test_lines_follow_the_frames_without_overlap_or_repeats(scenes):
    bank = Bank([f"line {n} " + "word " * n for n in range(20)], np.eye(20, dtype=np.float32))
    times = [float(time) for time in range(len(scenes))]
    comments = choose_lines(times, bank.vectors[scenes], bank, len(scenes), CommentateSettings())
    assert all(before.end < after.start for before, after in pairwise(comments))
    assert all(comment.end <= len(scenes) for comment in comments)
    assert len({comment.text for comment in comments}) == len(comments)
    if len(scenes) > 10:
        assert comments[0].text in [bank.texts[scene] for scene in scenes[:3]]
