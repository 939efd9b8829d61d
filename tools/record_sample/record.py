"""Record the sample's videos and their captions."""

import argparse
import random
import subprocess
from pathlib import Path

import captions
import game
from phrases import OPENERS

KINDS = tuple(OPENERS)
VIDEOS = range(1, 9)
FPS = 15
SCENE_FRAMES = (92, 96, 100, 103, 106, 110, 113)  # 48 seconds in all
# Frames thrown away while terrain appears and the sky fades to its new colour.
SETTLE_FRAMES = 60


def encoder_command(path: Path) -> list[str]:
    """Build the ffmpeg command that encodes raw screens from standard input."""
    return [
        *("ffmpeg", "-v", "error", "-y", "-f", "rawvideo", "-pix_fmt", "bgr0"),
        *("-s", f"{game.SCREEN_WIDTH}x{game.HEIGHT}", "-r", str(FPS), "-i", "-"),
        *("-vf", f"crop={game.WIDTH}:{game.HEIGHT}", "-pix_fmt", "yuv420p"),
        *("-c:v", "libx264", "-preset", "slow", "-threads", "1", "-g", str(2 * FPS)),
        # The cap keeps the eight videos under 7 MB together.
        *("-crf", "30", "-maxrate", "132k", "-bufsize", "500k"),
        *("-movflags", "+faststart", str(path)),
    ]


def record(number: int, folder: Path) -> None:
    """Record one video in a world of its own, leaving out one kind of scene."""
    rng = random.Random(number)
    kinds = [kind for kind in KINDS if kind != KINDS[number % len(KINDS)]]
    rng.shuffle(kinds)
    lengths = rng.sample(SCENE_FRAMES, len(kinds))
    path = folder / f"walk-{number:02}.mp4"
    cues: list[captions.Cue] = []
    frame = 0
    with (
        game.launch(seed=number) as running,
        subprocess.Popen(encoder_command(path), stdin=subprocess.PIPE) as encoder,
    ):
        assert encoder.stdin is not None
        for kind, length in zip(kinds, lengths, strict=True):
            print(f"{path.name}: {kind}", flush=True)
            for _ in range(SETTLE_FRAMES):
                running.photograph(kind, 0)
            views = []
            for step in range(length):
                pixels, in_view = running.photograph(kind, step / length)
                encoder.stdin.write(pixels)
                views.append(in_view)
            cues += captions.describe(kind, views, frame / FPS, (frame + length) / FPS, rng)
            frame += length
    if encoder.returncode:
        raise RuntimeError(f"ffmpeg could not encode {path}")
    path.with_suffix(".srt").write_text(captions.to_srt(cues), encoding="utf-8")


def main() -> None:
    """Record the videos named on the command line."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="where to write the videos and captions")
    parser.add_argument("numbers", type=int, nargs="*", default=VIDEOS, help="default: 1 to 8")
    args = parser.parse_args()
    args.folder.mkdir(parents=True, exist_ok=True)
    for number in args.numbers:
        record(number, args.folder)


if __name__ == "__main__":
    main()
