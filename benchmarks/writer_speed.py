"""`lpc commentate` with the default local language model, beside a plain transformers loop.

The loop is asked for as many answers as lpc was, of the same pictures and no longer than lpc's.
It is timed with its model loaded, and does not check its lines against the frames.
"""

import io
import tempfile
import time
from pathlib import Path

import torch
from PIL import Image
from transformers import AutoModelForImageTextToText, AutoProcessor

import lpc
from benchmarks import measure
from benchmarks.footage import captioned_archive, ffmpeg
from lpc.hardware import best_device, half_precision
from lpc.models import DEFAULT_WRITER
from lpc.models.language import Prompt

# The loop is slow, so both are timed on this much of the video.
COMPARED_SECONDS, VIDEO_SECONDS = 15, 120


def plain_loop(prompts: list[Prompt]) -> float:
    device = best_device()
    dtype = half_precision(device) or torch.float32
    processor = AutoProcessor.from_pretrained(DEFAULT_WRITER, do_image_splitting=False)
    model = AutoModelForImageTextToText.from_pretrained(DEFAULT_WRITER, dtype=dtype).to(device)
    started = time.perf_counter()
    for prompt in prompts:
        content = [{"type": "image"}, {"type": "text", "text": prompt.material}]
        turns = [{"role": "user", "content": content}]
        chat = processor.apply_chat_template(turns, add_generation_prompt=True)
        image = Image.open(io.BytesIO(prompt.pictures[0]))
        for opener in prompt.openers:
            inputs = processor(text=f"{chat} {opener}", images=[image], return_tensors="pt")
            stop = {"stop_strings": list(".!?"), "tokenizer": processor.tokenizer}
            model.generate(**inputs.to(device, dtype), max_new_tokens=prompt.most_tokens, **stop)
    return time.perf_counter() - started


def side_by_side(video: Path) -> None:
    commentator, prompts = lpc.load("frame-writer"), []
    commentator(Image.new("RGB", (64, 64)))  # loads its models
    model = commentator.writer.language_model(commentator.settings)
    answer = model.answer
    model.answer = lambda prompt: prompts.append(prompt) or answer(prompt)
    started = time.perf_counter()
    commentator(video)
    ours = time.perf_counter() - started
    timed = {"lpc": ours, "Plain loop": plain_loop(prompts)}
    rows: list[list[object]] = [[k, f"{s:.1f}", f"{s / ours:.2f}x"] for k, s in timed.items()]
    answers = sum(len(prompt.openers) for prompt in prompts)
    measure.print_table([f"{answers} answers", "Seconds", "Time against lpc"], rows)


def main() -> None:
    # No two of its frames are the same, so no answer is reused.
    video = captioned_archive(VIDEO_SECONDS) / "video-1.mp4"
    with tempfile.TemporaryDirectory() as out:
        start = ffmpeg("-i", video, "-t", COMPARED_SECONDS, "-c", "copy", output=Path(out, "a.mp4"))
        side_by_side(start)
        took = measure.lpc("commentate", video, Path(out, "said"))
        lines = len(next(Path(out, "said").glob("*.jsonl")).read_text().splitlines())
    row: list[object] = [lines, f"{took.seconds:.0f}", f"{took.peak_mb:,.0f}"]
    measure.print_table([f"Lines for {VIDEO_SECONDS} s of video", "Seconds", "Peak MB"], [row])


if __name__ == "__main__":
    main()
