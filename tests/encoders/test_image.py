import numpy as np
import pytest
import torch
from PIL import Image
from transformers import AutoModel, CLIPConfig, CLIPModel, ViTConfig, ViTForImageClassification

from lpc.encoders.hub import pin
from lpc.encoders.image import ImageEncoder
from lpc.errors import LpcError
from lpc.files.location import Location
from lpc.hardware import has_onednn
from lpc.sources.images import read_image, to_jpeg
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
    frames = jpegs(sorted(real_data.glob("frames/*/*/*.jpg"))[::15])
    made = ImageEncoder(pin(RESNET), threads=2)
    fast = made(frames)
    if has_onednn() and not torch.cuda.is_available():
        assert made.precision == "int8"
        assert len(list(tmp_path.glob("lpc/int8-*"))) == 1
    assert cosines(fast, ImageEncoder(pin(RESNET), "fp32", 2)(frames)).min() >= 0.99
    assert np.allclose(ImageEncoder(pin(RESNET))(frames[:3]), fast[:3], atol=1e-5)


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
