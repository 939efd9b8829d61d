"""Sources held in memory, to be cut, joined and edited into copies and into near misses."""

import io
import random
from dataclasses import dataclass, field, replace
from itertools import accumulate, pairwise

import numpy as np
import pyarrow as pa
from PIL import Image

from lpc.ingestion.duplicates.marks import COLUMNS, Marker
from lpc.records import Event, Frame, Line
from lpc.settings import SamplingSettings
from lpc.sources.images import to_jpeg
from lpc.sources.match import load_match
from lpc.sources.recording import Recording


@dataclass(frozen=True)
class Material:
    frames: list[Frame] = field(default_factory=list)
    lines: list[Line] = field(default_factory=list)
    events: list[Event] = field(default_factory=list)

    @property
    def seconds(self):
        ends = [f.time + 1 for f in self.frames[-1:]] + [line.end for line in self.lines[-1:]]
        return max(ends, default=0)

    def tables(self):
        events = [(e.clock, e.clock, e.type, e.actor) for e in self.events]
        frames = [(frame.time, frame.image) for frame in self.frames]
        for table, rows in (("lines", self.lines), ("frames", frames), ("events", events)):
            if rows:
                yield table, pa.table(list(zip(*rows, strict=True)), COLUMNS[table])

    def marks(self):
        marker = Marker()
        for table, rows in self.tables():
            marker.add(table, rows)
        return marker.marks()

    def shifted(self, by):
        frames = [Frame(time + by, image) for time, image, _ in self.frames]
        return Material(frames, [Line(a + by, b + by, text) for a, b, text in self.lines])

    def cut(self, start, end):
        frames = [frame for frame in self.frames if start <= frame.time < end]
        lines = [line for line in self.lines if start <= line.start and line.end <= end]
        return Material(frames, lines).shifted(-start)

    def __add__(self, other):
        later = other.shifted(self.seconds)
        return Material(self.frames + later.frames, self.lines + later.lines)


def read(source):
    """As ingest reads it, but in this process."""
    if source.kind == "events":
        match, lines = load_match(source)
        return Material(lines=lines or [], events=match.events)
    recording = Recording(source, SamplingSettings())
    if source.kind == "subtitles":
        return Material(lines=recording.lines("en"))
    frames = [frame for frame, *_ in recording.decode() if frame]
    return Material(frames, recording.lines("en") if source.subtitles else [])


def recut(material, words_a_line=7):
    """The same words in other lines, in lower case and 12 s later."""
    timed = []
    for start, end, text in material.lines:
        words = text.lower().split()
        times = [start + (end - start) * n / len(words) for n in range(len(words) + 1)]
        timed += [(*span, word) for span, word in zip(pairwise(times), words, strict=True)]
    cues = [timed[n : n + words_a_line] for n in range(0, len(timed), words_a_line)]
    lines = [Line(cue[0][0], cue[-1][1], " ".join(word for *_, word in cue)) for cue in cues]
    return Material(lines=lines).shifted(12)


def misheard(material, share, seed=0):
    rng = random.Random(seed)

    def heard(text):
        return " ".join("um" if rng.random() < share else word for word in text.split())

    return Material(lines=[line._replace(text=heard(line.text)) for line in material.lines])


def talk(seconds, seed):
    """Made-up words, in which one line in ten is a catchphrase that all speakers have."""
    rng = random.Random(seed)

    def said():
        if rng.random() < 0.1:
            return f"and that is how we do it number {rng.randrange(5)}"
        return " ".join(f"word{word}" for word in rng.choices(range(500), k=8))

    return Material(lines=[Line(at, at + 3, said()) for at in range(0, seconds - 2, 3)])


def scenery(seconds, seed):
    """Patches of light that drift from one random pattern to the next every three seconds."""
    patterns = np.random.default_rng(seed).integers(0, 256, (seconds // 3 + 2, 6, 6))

    def picture(second):
        pattern, share = second // 3, second % 3 / 3
        cells = patterns[pattern] * (1 - share) + patterns[pattern + 1] * share
        return to_jpeg(Image.fromarray(cells.astype(np.uint8)).resize((64, 64)).convert("RGB"))

    return Material([Frame(second, picture(second)) for second in range(seconds)])


def nearly_still(footage, seconds):
    """One picture, with the footage playing in a small corner of it."""
    images = [Image.open(io.BytesIO(image)).resize((12, 12)) for _, image, _ in footage.frames]
    frames, board = [], Image.linear_gradient("L").convert("RGB")
    for second in range(seconds):
        board.paste(images[second % len(images)])
        frames.append(Frame(second, to_jpeg(board)))
    return Material(frames)


def small_logs(count, seed=0, opening=0, lengths=(5, 15)):
    """Four players on a regular clock. The first `opening` events are the same in all."""

    def drawn(rng, first, stop):
        return [
            Event(10.0 * n, f"type {rng.randrange(3)}", rng.choice("ABCD"))
            for n in range(first, stop)
        ]

    rng = random.Random(seed)
    script = drawn(rng, 0, opening)
    return [
        Material(events=script + drawn(rng, opening, opening + rng.randint(*lengths)))
        for _ in range(count)
    ]


def irregular(log, seed=0):
    """With 1 to 20 s between events, to the millisecond."""
    rng = random.Random(seed)
    clocks = accumulate(rng.randrange(1000, 20_000) / 1000 for _ in log.events)
    return Material(events=[event._replace(clock=next(clocks)) for event in log.events])


def cut_short(log, share):
    return Material(events=log.events[: round(share * len(log.events))])


def edited(log, count=3, seed=0):
    """With `count` events of another type, and as many added."""
    rng, events = random.Random(seed), list(log.events)
    for place in rng.sample(range(len(events)), count):
        events.append(events[place]._replace(clock=events[place].clock + 0.5))
        events[place] = events[place]._replace(type="corrected")
    return Material(events=sorted(events, key=lambda event: event.clock))


def renamed(log):
    events = [e._replace(actor=e.actor and f"Player {e.actor[::-1]}") for e in log.events]
    return replace(log, events=events, lines=[])
