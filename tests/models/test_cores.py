import torch

from lpc.models.language.cores import FreeCores


def test_threads_follow_the_free_cores_within_the_callers_limit(monkeypatch):
    # Seconds, and the spare core-seconds by then: 0.2 cores, too short to say, 2.1, and 64.
    samples = iter([(0, 0), (10, 2), (10.1, 9), (20, 23), (30, 663)])
    monkeypatch.setattr(FreeCores, "_sample", lambda _: next(samples))
    before, cores, used = torch.get_num_threads(), FreeCores(), []
    torch.set_num_threads(3)
    for _ in range(4):
        with cores.only():
            used.append(torch.get_num_threads())
    assert used == [1, 1, 2, 3] and torch.get_num_threads() == 3
    torch.set_num_threads(before)
