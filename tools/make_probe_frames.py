"""Writes lpc/encoders/probe_frames.jpg: the frames that calibrate and check reduced precision.

They come from the demo sample. Most are then varied in colour, sharpness and clutter, so that
their activations span what other games produce.
"""

import random
from pathlib import Path

import av
from PIL import Image, ImageDraw, ImageEnhance, ImageFilter, ImageOps

from lpc.encoders.pixels import PROBE_GRID

PACKAGE = Path(__file__).parent.parent / "lpc"
SIDE = 224


def varied(image: Image.Image, chance: random.Random) -> Image.Image:
    image = image.filter(ImageFilter.UnsharpMask(1, chance.randint(0, 200), 0))
    if chance.random() < 0.4:
        image = Image.merge("RGB", chance.sample(image.split(), 3))
    if chance.random() < 0.5:
        image = ImageOps.autocontrast(image, cutoff=1)
    image = ImageEnhance.Color(image).enhance(chance.uniform(0.3, 1.5))
    draw = ImageDraw.Draw(image)
    for _ in range(chance.choice([0, 0, 2, 5])):  # menus and chat
        x, y, shade = (
            chance.randrange(SIDE - 40),
            chance.randrange(SIDE - 20),
            chance.randrange(256),
        )
        draw.rectangle(
            (x, y, x + chance.randint(20, 120), y + chance.randint(10, 80)), (shade,) * 3
        )
        draw.text((x + 3, y + 2), f"Level {chance.randrange(99)}\nInventory", (255 - shade,) * 3)
    return image


def main() -> None:
    chance = random.Random(0)
    frames = []
    for file in sorted(PACKAGE.glob("sample/videos/*.mp4")):
        with av.open(file) as video:
            frames += [f.to_image() for n, f in enumerate(video.decode(video=0)) if n % 100 == 50]
    sheet = Image.new("RGB", (PROBE_GRID * SIDE,) * 2)
    for index, frame in enumerate(chance.sample(frames, PROBE_GRID**2)):
        tile = frame.resize((SIDE, SIDE))
        row, column = divmod(index, PROBE_GRID)
        sheet.paste(varied(tile, chance) if index % 4 else tile, (column * SIDE, row * SIDE))
    sheet.save(PACKAGE / "encoders/probe_frames.jpg", quality=85)


if __name__ == "__main__":
    main()
