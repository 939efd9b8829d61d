import pytest
import torch

from lpc.encoders.hub import pin
from lpc.models.frames.writer import tuning
from lpc.models.frames.writer.settings import FrameWriterSettings
from lpc.models.language.adapter import CheapDropout
from lpc.storage.dataset import Dataset


@pytest.mark.parametrize("share", [0.1, 0.5, 0.99])
def test_dropout_drops_its_share_in_every_column_and_keeps_the_mean(share):
    torch.manual_seed(0)
    dropout, ones = CheapDropout(share), torch.ones(200_001, 12)
    dropped = dropout(ones)
    assert (dropped == 0).float().mean(0).tolist() == pytest.approx([share] * 12, abs=0.005)
    assert dropped.mean() == pytest.approx(1, abs=0.03)
    assert dropout.eval()(ones) is ones


@pytest.mark.slow
@pytest.mark.parametrize(
    ("buffer_mb", "activation_share", "pictures_seen"),
    [(1, 1, 3), (0.01, 1, 4), (1e-6, 0, 5)],
    ids=["all kept", "room for one", "none kept, and activations recomputed"],
)
def test_whatever_is_kept_the_gradient_is_that_of_the_pixels(
    pirate_dataset, tiny_writer, monkeypatch, buffer_mb, activation_share, pictures_seen
):
    monkeypatch.setattr(tuning, "ACTIVATION_SHARE", activation_share)
    monkeypatch.setenv("LPC_DEVICE", "cpu")
    dataset, seen = Dataset.open(pirate_dataset), []
    a, b, c, _ = (e for s in dataset.finished()[:2] for e in tuning.examples_of(dataset, s, [0, 1]))
    tuner = tuning.Tuner(pin(tiny_writer), FrameWriterSettings(dropout=0, buffer_mb=buffer_mb))
    tuner.train().float()

    def gradient(examples):
        loss, _ = tuner(*tuner.collate(examples))
        trained = [parameter for parameter in tuner.parameters() if parameter.requires_grad]
        return torch.cat([each.flatten() for each in torch.autograd.grad(loss, trained)])

    tower = tuner.pictures.network.get_encoder("image")
    tower.register_forward_hook(lambda *call: seen.append(len(call[2].last_hidden_state)))
    gradient([a, b])
    kept = gradient([c, b, a])
    assert sum(seen) == pictures_seen
    tuner.pictures.suits_network = False
    assert kept.any() and torch.allclose(kept, gradient([c, b, a]), rtol=1e-3, atol=1e-3)
