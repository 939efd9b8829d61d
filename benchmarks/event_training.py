"""Tokens a second of `event-hierarchical`'s default training, beside a plain stepwise loop.

The plain loop is how the paper's kind of decoder is usually written: fp32, batches of 4, one
LSTM call a token with its attention fed back in. It has the same encoder, width and vocabulary.
If LPC_OPENNMT names OpenNMT-py's `onmt_train`, that is timed too.
"""

import os
import re
import subprocess
import sys
import tempfile
import time
from itertools import islice
from pathlib import Path

import torch
from torch import nn

from benchmarks.measure import print_table
from lpc.files.location import Location
from lpc.hardware import best_device
from lpc.models.events.hierarchical import EventHierarchical
from lpc.models.events.settings import EventSettings
from lpc.models.events.vocabulary import PAD, START
from lpc.storage.dataset import Dataset
from lpc.training.feed import Feed
from lpc.training.group import Group
from lpc.training.loop import Loop

WINDOWS, PLAIN_WINDOWS, PLAIN_BATCH = 480, 80, 4


def plain_loop(model: EventHierarchical, examples: list) -> None:
    width = model.settings.width
    cell, dropout = nn.LSTMCell(2 * width, width).to(model.device), model.dropout
    optimizer = torch.optim.Adam([*model.parameters(), *cell.parameters()])
    output = model.tokens.weight[: model.vocabulary.words]
    for first in range(0, len(examples), PLAIN_BATCH):
        batch = model.collate(examples[first : first + PLAIN_BATCH])
        *inputs, targets = (tensor.to(model.device) for tensor in batch)
        memory = model.encode(*inputs)
        previous = torch.full_like(targets[:, 0], START)
        fed, state, loss = memory.records.new_zeros(len(targets), width), None, 0
        for target in targets.T:
            state = cell(torch.cat([dropout(model.tokens(previous)), fed], -1), state)
            weights = memory.attend(model.query(state[0])[:, None], lambda _: 0)
            context = (weights @ memory.records)[:, 0]
            fed = dropout(model.mix(torch.cat([state[0], context], -1)).tanh())
            logits = fed @ output.T
            loss += nn.functional.cross_entropy(logits, target, ignore_index=PAD, reduction="sum")
            previous = target
        optimizer.zero_grad()
        (loss / (targets != PAD).sum()).backward()
        optimizer.step()


def default_loop(model: EventHierarchical, examples: list) -> None:
    feed = Feed([(None, len(examples))], lambda _: examples, model.settings, Group())
    with tempfile.TemporaryDirectory() as scratch:
        Loop(model, feed, None, Location.of(scratch) / "checkpoint", lambda _: None).fit()


def opennmt_rate(command: str, settings: EventSettings, examples: list) -> float:
    """By its own count. Its encoder is an LSTM, and it has no copying, which both favour it."""
    steps = len(examples) // settings.batch_size
    with tempfile.TemporaryDirectory() as scratch:
        sides = {
            "src": [values[keys > 0] for keys, values, *_ in examples],
            "tgt": [example[-1] for example in examples],
        }
        for side, rows in sides.items():
            Path(scratch, side).write_text("".join(f"{' '.join(map(str, r))}\n" for r in rows))
            Path(scratch, f"{side}.vocab").write_text(
                "".join(f"{token}\t1\n" for token in range(settings.vocabulary))
            )
        Path(scratch, "config.yaml").write_text("data: {own: {path_src: src, path_tgt: tgt}}")
        options = (
            "-config config.yaml -src_vocab src.vocab -tgt_vocab tgt.vocab -save_model model "
            f"-layers 1 -hidden_size {settings.width} -word_vec_size {settings.width} "
            f"-batch_size {settings.batch_size} -optim adam -learning_rate 0.001 -num_workers 0 "
            f"-bucket_size {len(examples)} -train_steps {steps} -report_every {steps}"
        )
        log = subprocess.check_output(
            [command, *options.split()], cwd=scratch, stderr=subprocess.STDOUT, text=True
        )
    return float(re.findall(r"/ *(\d+) tok/s", log)[-1])


def main(path: str) -> None:
    dataset, settings = Dataset.open(path), EventSettings(epochs=1)
    train = [row for row in EventHierarchical.usable(dataset) if row.split == "train"]
    model = EventHierarchical(settings, EventHierarchical.make_spec(settings, dataset, train))
    model.to(best_device())
    examples = list(
        islice(
            (e for row in train for e in model.examples(dataset, row, range(row.pairs))), WINDOWS
        )
    )
    rates = {}
    for name, loop, count in (("lpc", default_loop, WINDOWS), ("plain", plain_loop, PLAIN_WINDOWS)):
        loop(model, examples[:16])  # warms up
        started = time.perf_counter()
        loop(model, examples[:count])
        rates[name] = sum(len(e[-1]) for e in examples[:count]) / (time.perf_counter() - started)
    if command := os.environ.get("LPC_OPENNMT"):
        rates["OpenNMT-py"] = opennmt_rate(command, settings, examples)
    rows: list[list[object]] = [
        [n, f"{r:,.0f}", f"{r / rates['plain']:.1f}x"] for n, r in rates.items()
    ]
    print_table([f"Width {settings.width} on {model.device}", "Tokens a second", "Speed"], rows)


if __name__ == "__main__":
    main(*sys.argv[1:])
