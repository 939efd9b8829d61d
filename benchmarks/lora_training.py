"""The adapter of `frame-writer` in lpc's loop, beside a plain transformers and peft loop.

Both have the default settings, and the same real screenshots and captions. Loading is left out, and
so is validation, which the plain loop does not do. They take turns step by step, so that a change
in the machine's speed falls on both, and both have lpc's settings of the memory allocator.
"""

import io
import json
import os
import tempfile
import time
from collections.abc import Callable
from itertools import batched
from pathlib import Path

import torch
from peft import LoraConfig, get_peft_model
from PIL import Image
from transformers import AutoModelForImageTextToText, AutoProcessor

import lpc
from benchmarks.measure import print_table
from lpc.execution.in_process import keeping_memory
from lpc.hardware import autocast, best_device, half_precision
from lpc.models.frames.writer.model import FrameWriter
from lpc.models.frames.writer.settings import FrameWriterSettings
from lpc.models.network import Example
from lpc.storage.dataset import Dataset
from lpc.storage.run import Run
from lpc.training.feed import Feed
from lpc.training.group import Group
from lpc.training.job import Job
from lpc.training.loop import Loop

EPISODE, EXAMPLES = "frames/captioned/server-s1", 32

type Step = Callable[[list[Example]], object]


def plain_loop(settings: FrameWriterSettings) -> Step:
    device = best_device()
    processor = AutoProcessor.from_pretrained(settings.writer, do_image_splitting=False)
    dtype = half_precision(device) or torch.float32
    model = AutoModelForImageTextToText.from_pretrained(settings.writer, dtype=dtype).to(device)
    adapter = {"r": settings.rank, "lora_dropout": settings.dropout}
    model = get_peft_model(model, LoraConfig(**adapter, target_modules=r".*text_model.*_proj"))
    optimizer = torch.optim.AdamW(model.train().parameters())

    def step(batch: list[Example]) -> float:
        chats = [
            [
                {
                    "role": "user",
                    "content": [{"type": "image"}, {"type": "text", "text": "Commentate."}],
                },
                {
                    "role": "assistant",
                    "content": [{"type": "text", "text": json.loads(words.tobytes())[-1]}],
                },
            ]
            for _, words in batch
        ]
        images = [[Image.open(io.BytesIO(jpeg.tobytes()))] for jpeg, _ in batch]
        texts = processor.apply_chat_template(chats)
        inputs = processor(text=texts, images=images, padding=True, return_tensors="pt").to(device)
        ids = inputs["input_ids"]
        is_text = (ids != model.config.image_token_id) & inputs["attention_mask"].bool()
        with autocast(device):
            loss = model(**inputs, labels=ids.where(is_text, -100)).loss
        loss.backward()
        optimizer.step()
        optimizer.zero_grad()
        return float(loss.detach())

    return step


def lpc_loop(job: Job) -> Step:
    model = FrameWriter(job.settings, job.spec()).to(best_device())
    model.prepare_steps()

    def step(batch: list[Example]) -> object:
        feed = Feed([(None, len(batch))], lambda _: batch, job.settings, Group())
        return Loop(model, feed, None, job.run.checkpoint, lambda _: None).fit()

    return step


def seconds(step: Step, batch: list[Example]) -> float:
    started = time.perf_counter()
    step(batch)
    return time.perf_counter() - started


def main() -> None:
    settings = FrameWriterSettings(epochs=1, checkpoint_seconds=3600)
    with tempfile.TemporaryDirectory() as scratch:
        lpc.ingest(Path(os.environ["LPC_REAL_DATA"], EPISODE), dataset := Path(scratch, "dataset"))
        job = Job.on(Dataset.open(dataset), Run.at(Path(scratch, "run")), "frame-writer", settings)
        examples = FrameWriter().examples(job.dataset, job.train[0], range(EXAMPLES))
        torch.set_num_threads(os.process_cpu_count() or 1)
        ours, theirs = lpc_loop(job), plain_loop(settings)
        warm_up, *batches = map(list, batched(examples, settings.batch_size, strict=True))
        with keeping_memory():
            theirs(warm_up)
            # lpc's second step on a batch is what a later epoch costs.
            turns = [[seconds(step, batch) for step in (ours, theirs, ours)] for batch in batches]
    first, plain, later = (sum(each) / len(each) for each in zip(*turns, strict=True))
    epochs = FrameWriterSettings().epochs
    timed = {
        "The first epoch": (first, plain),
        "A later epoch": (later, plain),
        f"The default {epochs}, from those": ((first + (epochs - 1) * later) / epochs, plain),
    }
    rows: list[list[object]] = [
        [name, f"{fast:.1f}", f"{slow:.1f}", f"{slow / fast:.2f}x"]
        for name, (fast, slow) in timed.items()
    ]
    print_table(["Seconds a step", "lpc", "Plain loop", "Speed"], rows)


if __name__ == "__main__":
    main()
