"""Untrained `frame-writer` beside the same model under a plain prompt.

`screenshots EPISODE...` ranks each player's caption by the sentence vector of what was written.
`clips OUT VIDEO...` draws each line beside its frames, and writes both commentaries for reading.
"""

import json
import sys
import textwrap
import time
from itertools import batched, pairwise
from pathlib import Path

import av
import numpy as np
from PIL import Image, ImageDraw, ImageFont

import lpc
from benchmarks.measure import print_table
from lpc.encoders.hub import pin
from lpc.encoders.text import TextEncoder
from lpc.files.location import Location
from lpc.models.frames.writer.model import FRAME_SIZE
from lpc.models.language import Prompt
from lpc.settings import IngestSettings
from lpc.sources.images import as_frame, captioned_images, to_jpeg

DESCRIBE = "Describe this screenshot in one sentence."
COMMENTATE = "You are playing this game. Commentate what is happening in one short sentence."
WIDTH, HEIGHT, TEXT_HEIGHT, LINES_A_SHEET = 256, 144, 26, 16

commentator = lpc.load("frame-writer")


def plain(text: str, image: Image.Image) -> str:
    model = commentator.writer.language_model(commentator.settings)
    jpeg = to_jpeg(as_frame(image, FRAME_SIZE))
    return model.answer(Prompt(text, 32, pictures=(jpeg,), is_one_sentence=True)).texts[0]


def screenshots(*episodes: str) -> None:
    pairs = [p for e in episodes for p in captioned_images(Location.of(e) / "metadata.jsonl")]
    written: dict[str, list[str]] = {"`frame-writer`": [], "Plain prompt": []}
    for file, caption in pairs:
        image = Image.open(file.path)
        written["`frame-writer`"].append(" ".join(line.text for line in commentator(image)))
        written["Plain prompt"].append(plain(DESCRIBE, image))
        print(*(lines[-1] for lines in written.values()), caption, sep=" | ", file=sys.stderr)
    random = np.random.default_rng(0)
    written["`frame-writer`, shuffled"] = random.permutation(written["`frame-writer`"]).tolist()
    embed, rows = TextEncoder(pin(IngestSettings().text_encoder)), []
    for name, lines in written.items():
        cosines = embed(lines) @ embed([caption for _, caption in pairs]).T
        ahead = (cosines > cosines.diagonal()[:, None]).sum(1)
        ranks = ahead / (len(pairs) - 1)
        low, high = np.quantile(random.choice(ranks, (2000, len(ranks))).mean(1), [0.025, 0.975])
        rank = f"{ranks.mean():.3f} ({low:.3f} to {high:.3f})"
        rows.append([name, rank, f"{(ahead < 5).mean():.2f}"])
    print_table([f"{len(pairs)} screenshots", "Percentile rank", "Recall@5"], rows)


def frames_at(video: str, times: list[float]) -> list[Image.Image]:
    images = []
    with av.open(video) as container:
        for frame in container.decode(video=0):
            while len(images) < len(times) and frame.time >= times[len(images)]:
                images.append(frame.to_image())
    return images + [frame.to_image()] * (len(times) - len(images))


def draw(rows: list[tuple[list[Image.Image], str]], file: Path) -> None:
    """Two lines across, each under its frames."""
    width, height = WIDTH * len(rows[0][0]) + 8, HEIGHT + TEXT_HEIGHT
    sheet = Image.new("RGB", (2 * width - 8, -(-len(rows) // 2) * height), "white")
    for number, (images, text) in enumerate(rows):
        left, top = number % 2 * width, number // 2 * height
        for place, image in enumerate(images):
            sheet.paste(image.resize((WIDTH, HEIGHT)), (left + place * WIDTH, top))
        words, font = textwrap.shorten(text, 90), ImageFont.load_default(15)
        ImageDraw.Draw(sheet).text((left + 2, top + HEIGHT + 2), words, "black", font)
    sheet.save(file)


def clips(out: str, *videos: str) -> None:
    """The plain prompt is asked at the same times, so the two differ only in their words."""
    rows, pairs, silences, seconds = [], [], [], 0.0
    for video in videos:
        started = time.perf_counter()
        lines = commentator(video)
        seconds += time.perf_counter() - started
        with av.open(video) as container:
            edges = [0, *(t for line in lines for t in (line.start, line.end))]
            edges.append(container.duration / av.time_base)
        silences.append(max(end - start for start, end in list(pairwise(edges))[::2]))
        for line in lines:
            images = frames_at(video, [line.start, (line.start + line.end) / 2, line.end])
            rows.append((images, f"{len(rows) + 1}. [{line.start:.0f} s] {line.text}"))
            rival = plain(COMMENTATE, images[1])
            pairs.append({"video": Path(video).name, "lpc": line.text, "plain": rival})
    Path(out).mkdir(exist_ok=True)
    Path(out, "pairs.json").write_text(json.dumps(pairs, indent=1))
    for number, some in enumerate(batched(rows, LINES_A_SHEET, strict=False), 1):
        draw(list(some), Path(out, f"lines-{number}.png"))
    print(f"{len(rows)} lines in {seconds:.0f} s. The longest silence is {max(silences):.1f} s.")


if __name__ == "__main__":
    {"screenshots": screenshots, "clips": clips}[sys.argv[1]](*sys.argv[2:])
