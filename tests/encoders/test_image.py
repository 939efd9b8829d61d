import numpy as np
import pytest
import torch
from PIL import Image
from transformers import AutoModel, CLIPConfig, CLIPModel, ViTConfig, ViTForImageClassification

from lpc.encoders.caption import CaptionEncoder
from lpc.encoders.hub import pin
from lpc.encoders.image import ImageEncoder
from lpc.encoders.int8 import Int8Linear
from lpc.encoders.pixels import probe_frames
from lpc.encoders.precision import fastest, offered_precision
from lpc.errors import LpcError
from lpc.files.location import Location
from lpc.hardware import best_device, has_onednn
from lpc.settings import IMAGE_TEXT_ENCODER
from lpc.sources.images import captioned_images, read_image, to_jpeg
from lpc.vectors import unit

RESNET = "microsoft/resnet-50"


def jpegs(paths):
    return [to_jpeg(read_image(Location.of(path), 256)) for path in paths]


def cosines(a, b):
    return (unit(a) * unit(b)).sum(1)


def test_the_fast_precision_holds_on_real_frames_and_survives_the_cache(
    real_data, tmp_path, monkeypatch
):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    frames, siglip = (
        jpegs(sorted(real_data.glob("frames/*/*/*.jpg"))[::60]),
        pin(IMAGE_TEXT_ENCODER),
    )
    made = ImageEncoder(siglip, threads=2)
    fast = made(frames)
    assert made.precision == offered_precision(best_device())
    assert len(list(tmp_path.glob(f"lpc/{made.precision}-*"))) == (made.precision != "fp32")
    agreement = cosines(fast, ImageEncoder(siglip, "fp32", 2)(frames))
    assert agreement.min() >= 0.99 and np.median(agreement) >= 0.995
    assert np.allclose(ImageEncoder(siglip)(frames[:4]), fast[:4], atol=1e-5)


def test_the_fast_precision_holds_on_real_captions(real_data):
    listed = sorted(real_data.glob("frames/captioned/*/metadata.jsonl"))
    texts = [captioned_images(Location.of(file))[0][1] for file in listed]
    fast, exact = (CaptionEncoder(pin(IMAGE_TEXT_ENCODER), p, 2) for p in ("auto", "fp32"))
    assert fast.precision == offered_precision(best_device())
    agreement = cosines(fast(texts), exact(texts))
    assert agreement.min() >= 0.99 and np.median(agreement) >= 0.995


@pytest.mark.parametrize("precision", ["bf16", *["int8"] * has_onednn()])
@pytest.mark.parametrize("is_fragile", [False, True])
def test_a_network_is_checked_once_and_kept_exact_if_it_fails(
    precision, is_fragile, tmp_path, monkeypatch
):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    monkeypatch.setattr("lpc.encoders.precision.offered_precision", lambda _: precision)
    tokens, calls = torch.randn(4, 32, 256, generator=torch.Generator().manual_seed(0)), []

    def load():
        torch.manual_seed(0)
        return torch.nn.Sequential(torch.nn.Linear(256, 256)).requires_grad_(False)

    def run(network):
        calls.append(network)
        output = network(tokens.to(next(network.parameters(), tokens).dtype)).flatten(1).float()
        return (output * 1000).sin() if is_fragile else output

    for is_first in (True, False):
        calls.clear()
        chosen, network = fastest(load, {"revision": "1"}, "all", calibrate=run, check=run)
        assert chosen == ("fp32" if is_fragile else precision) and bool(calls) == is_first
        assert torch.equal(run(network), run(load())) == is_fragile


@pytest.mark.slow
def test_the_embedding_is_resnets_penultimate_layer():
    colour = (200, 40, 90)
    mean, std = torch.tensor([0.485, 0.456, 0.406]), torch.tensor([0.229, 0.224, 0.225])
    pixels = ((torch.tensor(colour) / 255 - mean) / std).view(1, 3, 1, 1).expand(1, 3, 224, 224)
    expected = AutoModel.from_pretrained(RESNET)(pixels).pooler_output.flatten(1).detach().numpy()
    ours = ImageEncoder(pin(RESNET), "fp32")([to_jpeg(Image.new("RGB", (400, 224), colour))])
    assert ours.shape == (1, 2048)
    assert cosines(ours, expected)[0] > 0.999


def test_a_classifiers_missing_pooler_is_not_used_and_a_changed_folder_is_noticed(tmp_path):
    config = ViTConfig(hidden_size=24, num_hidden_layers=1, intermediate_size=8, image_size=32)
    ViTForImageClassification(config).save_pretrained(tmp_path)
    (tmp_path / "preprocessor_config.json").write_text('{"size": {"height": 32, "width": 32}}')
    pinned, frame = pin(str(tmp_path)), [to_jpeg(Image.new("RGB", (64, 64), "red"))]
    assert np.array_equal(ImageEncoder(pinned)(frame), ImageEncoder(pinned)(frame))
    ViTForImageClassification(config).save_pretrained(tmp_path)
    with pytest.raises(LpcError, match="has changed"):
        ImageEncoder(pinned)


def test_an_image_text_model_gives_its_shared_space(tmp_path):
    tower = {"hidden_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2}
    vision = {**tower, "image_size": 32, "patch_size": 16}
    CLIPModel(
        CLIPConfig(text_config=tower, vision_config=vision, projection_dim=5)
    ).save_pretrained(tmp_path)
    (tmp_path / "processor_config.json").write_text('{"image_processor": {"crop_size": 32}}')
    assert ImageEncoder(pin(str(tmp_path)))([to_jpeg(Image.new("RGB", (64, 48)))]).shape == (1, 5)


@pytest.mark.skipif(not has_onednn(), reason="int8 needs oneDNN")
@pytest.mark.parametrize("sign", [0, 1])
def test_an_int8_layer_bears_loud_channels_loud_tokens_and_weights_of_one_sign(sign):
    """Weights of one sign would overflow the 16-bit sums of a processor with no VNNI."""
    torch.manual_seed(0)
    layer = torch.nn.Linear(256, 64).requires_grad_(False)
    layer.weight.copy_(layer.weight.abs() if sign else layer.weight)
    tokens = torch.randn(2, 50, 256) * torch.logspace(-1, 1, 256) + 3
    fast = Int8Linear(layer, tokens[0].mean(0), tokens[0].std(0))
    tokens[1, 0] *= 1000
    errors = (fast(tokens) - layer(tokens)).norm(dim=2) / layer(tokens).norm(dim=2)
    assert errors.max() < 0.03


def test_only_an_exact_repeat_is_not_embedded_again(tiny_image_encoder, monkeypatch):
    monkeypatch.setenv("LPC_DEVICE", "cpu")
    encoder, counts = ImageEncoder(pin(tiny_image_encoder)), []
    frames = probe_frames(encoder.side)[[0, 1, 1]]
    frames[2, 0, 0] ^= 1
    alone = encoder.of_pixels(frames)
    encoder.network.register_forward_pre_hook(lambda _, batch: counts.append(len(batch[0])))
    order = [0, 0, 1, 2, 2, 2]
    assert np.array_equal(encoder.of_pixels(frames[order]), alone[order]) and sum(counts) == 3
