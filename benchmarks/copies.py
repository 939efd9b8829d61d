"""How often different material is taken for a copy, and how often a copy is missed.

`python -m benchmarks.copies [logs] [speech] [pictures] [scale]` runs only the named ones.
LPC_SEED chooses the generated material, the edits and the encoders' settings.
"""

import io
import os
import pickle
import random
import sys
import time
import tracemalloc
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from importlib import resources
from itertools import combinations, pairwise
from pathlib import Path
from unittest.mock import patch

import numpy as np
from PIL import Image, ImageOps

from benchmarks.footage import cache, ffmpeg
from benchmarks.measure import print_table
from lpc.errors import SourceError
from lpc.ingestion.duplicates.copies import find_copies
from lpc.ingestion.duplicates.marks import THUMBNAIL
from lpc.language.sayable import spelling
from lpc.records import Frame, Source, digest
from lpc.sources.discovery import discover
from lpc.sources.discovery.identity import identify
from lpc.sources.images import to_jpeg
from tests.material import (
    Material,
    cut_short,
    edited,
    irregular,
    misheard,
    nearly_still,
    read,
    recut,
    renamed,
    small_logs,
    talk,
)

REAL, SAMPLE = Path(os.environ["LPC_REAL_DATA"]), Path(str(resources.files("lpc") / "sample"))
SEED = int(os.environ.get("LPC_SEED", 1))
# With the seconds that each takes off the start.
ENCODINGS = {
    "re-encoded": (0, "null"),
    "scaled and brightened": (0, "scale=320:-2,eq=brightness=0.06:contrast=1.1"),
    "scaled and trimmed by 2.5 s": (2.5, "scale=320:-2"),
}
# Shares of the shorter transcript's five-word phrases that the other has too.
DIFFERENT_BELOW, COPY_ABOVE = 0.05, 0.6

Row = list[object]


def stored(source: Source) -> Material:
    file = cache() / f"material-{digest(identify([source]))}.pickle"
    if not file.exists():
        material = read(source)
        events = [event._replace(attributes={}) for event in material.events]
        file.write_bytes(pickle.dumps(replace(material, events=events)))
    return pickle.loads(file.read_bytes())


def readable(*paths: Path) -> dict[Source, Material]:
    found = {}
    for source in (source for path in paths for source in discover(path).sources):
        with suppress(SourceError):
            found[source] = stored(source)
    return found


def false_joins(name: str, different: Iterable[Material], case: str = "all different") -> Row:
    marks = [material.marks() for material in different]
    started = time.perf_counter()
    count = len(list(find_copies(marks)))
    return [name, case, len(marks), count, "", f"{time.perf_counter() - started:.1f} s"]


def false_pairs(name: str, change: str, pairs: list[list[Material]]) -> Row:
    """Each set is searched alone, so nothing in it is known to be common."""
    count = sum(len(list(find_copies([material.marks() for material in pair]))) for pair in pairs)
    return [name, change, sum(map(len, pairs)), count, "", ""]


def misses(name: str, originals: list[Material], changes: dict[str, list[Material]]) -> list[Row]:
    """All originals and copies are searched together."""
    rows, marks = [], [material.marks() for material in originals]
    for change, copies in changes.items():
        found = list(find_copies(marks + [copy.marks() for copy in copies]))
        right = sum(abs(copy.one - copy.other) == len(marks) for copy in found)
        rows.append([name, change, len(copies), len(found) - right, len(copies) - right, ""])
    return rows


def each(
    change: Callable[..., Material], originals: list[Material], *more: object
) -> list[Material]:
    return [change(original, *more) for original in originals]


def logs() -> Iterator[Row]:
    games = readable(REAL / "league")
    real = {
        "Cricket matches": list(readable(REAL / "cricket/manifest.csv").values()),
        "Football halves": list(readable(REAL / "football/manifest.csv").values()),
        "League games": list(games.values()),
    }
    for name, originals in real.items():
        yield false_joins(name, originals)
        changes = {
            "saved again": [Material(events=log.events) for log in originals],
            "cut to half": each(cut_short, originals, 0.5),
            "3 events edited, 3 added": each(edited, originals, 3, SEED),
            "other names": each(renamed, originals),
        }
        if name == "League games":
            changes["no details file"] = [stored(replace(game, details=None)) for game in games]
        yield from misses(name, originals, changes)
    yield false_joins("Generated logs of 5 to 15 events", small_logs(20_000, SEED))
    for opening in (10, 20, 40):
        name = f"The same, after {opening} scripted events"
        generated = small_logs(2000, SEED, opening)
        yield false_joins(name, generated)
        yield false_pairs(name, "two at a time", [generated[n : n + 2] for n in range(0, 2000, 2)])
    regular = {length: small_logs(500, SEED, lengths=(length, length)) for length in (10, 20)}
    small = {f"{length} events on a regular clock": made for length, made in regular.items()}
    small["10 events at any time"] = [irregular(log, n) for n, log in enumerate(regular[10])]
    for name, originals in small.items():
        yield from misses(f"Generated logs of {name}", originals, {"saved again": originals})


def with_intros(name: str, bodies: list[Material], ends: list[Material]) -> Iterator[Row]:
    intro, outro = ends[:2]
    episodes = [intro + body for body in bodies]
    yield false_pairs(name, "one intro in all", [episodes])
    yield false_pairs(name, "the same, and the bare intro", [[intro, *episodes]])
    for seconds in (15, 3):
        short = [intro + body.cut(0, seconds) for body in bodies]
        yield false_pairs(name, f"one intro in all, and only {seconds} s after it", [short])
    cases: dict[str, Callable[..., list[Material]]] = {
        "two share an intro": lambda a, b, intro, _: [intro + a, intro + b],
        "two share intro and outro": lambda a, b, intro, outro: [intro + x + outro for x in (a, b)],
        "one's outro is the other's intro": lambda a, b, intro, _: [a + intro, intro + b],
    }
    for change, pair in cases.items():
        sets = zip(range(0, len(bodies) - 1, 2), pairwise(ends * len(bodies)), strict=False)
        yield false_pairs(name, change, [pair(*bodies[n : n + 2], *two) for n, two in sets])
    yield from misses(name, episodes, {"another intro": [outro.cut(0, 20) + b for b in bodies]})


def overlaps(transcripts: list[Material]) -> dict[tuple[int, int], float]:
    """From the whole texts, as the truth to judge marks by: the real data has re-uploads."""
    holders, sizes = defaultdict(list), []
    for place, transcript in enumerate(transcripts):
        words = spelling(" ".join(line.text for line in transcript.lines)).split()
        phrases = set(zip(*(words[skip:] for skip in range(5)), strict=False))
        sizes.append(len(phrases))
        for phrase in phrases:
            holders[phrase].append(place)
    shared = Counter(pair for places in holders.values() for pair in combinations(places, 2))
    return {(a, b): count / min(sizes[a], sizes[b]) for (a, b), count in shared.items()}


def speech() -> Iterator[Row]:
    folders = ("minecraft-lets-plays", "mario-lets-plays", "league-casters")
    real = list(readable(*(REAL / "subtitles" / folder for folder in folders)).values())
    shares = overlaps(real)
    related = {pair for pair, share in shares.items() if share >= DIFFERENT_BELOW}
    true = {pair for pair in related if shares[pair] > COPY_ABOVE}
    found = {tuple(sorted(copy[:2])) for copy in find_copies([m.marks() for m in real])}
    case = f"as found, with {len(true)} pairs of copies"
    yield ["Transcripts", case, len(real), len(found - related), len(true - found), ""]
    repeats = {max(pair, key=lambda place: real[place].seconds) for pair in related}
    originals = [material for place, material in enumerate(real) if place not in repeats]
    changes = {
        "shifted, lower-cased, re-cut": each(recut, originals),
        "trimmed by a fifth at each end": [
            m.cut(0.2 * m.seconds, 0.8 * m.seconds) for m in originals
        ],
        "5% of words changed": each(misheard, originals, 0.05, SEED),
        "15% of words changed": each(misheard, originals, 0.15, SEED),
    }
    yield from misses("Transcripts", originals, changes)
    talkative = [m for m in originals if len(m.cut(60, 210).lines) >= 15 and m.seconds > 300]
    bodies, ends = ([m.cut(*span) for m in talkative] for span in ((60, 210), (260, 290)))
    minutes = [body.cut(0, 60) for body in bodies]
    changes = {
        "shifted, lower-cased, re-cut": each(recut, minutes),
        "5% of words changed": each(misheard, minutes, 0.05, SEED),
    }
    yield from misses("60 s of speech", minutes, changes)
    yield from with_intros("150 s of speech, 30 s intros", bodies, ends)


def encoded(video: Source, change: str) -> Material:
    skipped, filters = ENCODINGS[change]
    rng = random.Random(f"{SEED} {video.name} {change}")
    # Other keyframes make the sampler take other frames.
    quality, keyframes = rng.randint(23, 33), rng.choice((12, 30, 48, 60, 125, 250))
    copy = ffmpeg(
        *("-threads", 1, "-ss", skipped, "-i", video.path, "-an", "-vf", filters, "-threads", 1),
        *("-crf", quality, "-g", keyframes, "-preset", rng.choice(("ultrafast", "veryfast"))),
        output=cache() / f"copy-{SEED}-{video.name}-{list(ENCODINGS).index(change)}.mkv",
    )
    return stored(discover(copy).sources[0])


def turned(material: Material, way: int) -> Material:
    """Other footage with the same motion, in one of 14 ways."""

    def picture(jpeg: bytes) -> bytes:
        image = Image.open(io.BytesIO(jpeg)).transpose(Image.Transpose(way % 7))
        return to_jpeg(ImageOps.invert(image) if way >= 7 else image)

    return Material([Frame(at, picture(image)) for at, image, _ in material.frames])


def pictures() -> Iterator[Row]:
    yield false_joins(
        "Screenshot folders", list(readable(REAL / "ultima", REAL / "frames").values())
    )
    clips, walks = (
        {source: Material(material.frames) for source, material in readable(folder).items()}
        for folder in (REAL / "video/minecraft", SAMPLE / "videos")
    )
    yield false_joins("Real clips", list(clips.values()))
    videos = clips | walks
    copies = {change: {video: encoded(video, change) for video in videos} for change in ENCODINGS}
    kinds = {
        "Real clips under 10 s": [video for video in clips if videos[video].seconds < 10],
        "Real clips of 10 to 51 s": [video for video in clips if videos[video].seconds >= 10],
        "Sample walks of 48 s": list(walks),
    }
    for name, chosen in kinds.items():
        changes = {change: [made[video] for video in chosen] for change, made in copies.items()}
        yield from misses(name, [videos[video] for video in chosen], changes)

    def spliced(made: dict[Source, Material]) -> Material:
        """Every real clip in turn, each at the same time whatever its encoding."""
        frames, start = [], 0.0
        for video, clip in clips.items():
            frames += made[video].cut(0, clip.seconds).shifted(start).frames
            start += clip.seconds
        return Material(frames)

    reels = [spliced(videos), spliced(copies["re-encoded"])]
    length = int(reels[0].seconds) + 1
    original, copy = (
        Material([f for way in range(14) for f in turned(reel, way).shifted(way * length).frames])
        for reel in reels
    )
    for seconds in (60, 180, 1200):
        starts = range(0, int(original.seconds) - seconds + 1, seconds)
        changes = {
            "re-encoded": [copy.cut(at, at + seconds) for at in starts],
            "and trimmed by a fifth": [copy.cut(at + seconds / 5, at + seconds) for at in starts],
        }
        wholes = [original.cut(at, at + seconds) for at in starts]
        yield from misses(f"Real clips spliced into {seconds // 60} min", wholes, changes)
    ends = [walk.cut(0, 30) for walk in walks.values()]
    bodies = [original.cut(at, at + 150) for at in range(0, int(original.seconds) - 150, 150)]
    yield from with_intros("150 s of pictures, 30 s intros", bodies, ends)
    still = [nearly_still(walk, 150) for walk in walks.values()]
    yield from with_intros("150 s nearly still, 30 s intros", still, ends)


def growth(name: str, episode: Callable[[], Material]) -> Iterator[Row]:
    """All have one intro, and every hundredth is followed by a trimmed copy."""
    marks, planted = [], set()
    for count in (2000, 20_000):
        while len(marks) < count:
            original = episode()
            marks.append(original.marks())
            if len(marks) % 100 == 1:
                planted.add((len(marks) - 1, len(marks)))
                marks.append(original.cut(10, 170).marks())
        started = time.perf_counter()
        found = {tuple(sorted(copy[:2])) for copy in find_copies(marks)}
        seconds = time.perf_counter() - started
        # Apart, since tracing slows the search.
        tracemalloc.start()
        list(find_copies(marks))
        peak = tracemalloc.get_traced_memory()[1] / 2**20
        tracemalloc.stop()
        case, cost = f"one intro in all, {len(planted)} copies", f"{seconds:.1f} s, {peak:.0f} MB"
        yield [name, case, count, len(found - planted), len(planted - found), cost]


def scale() -> Iterator[Row]:
    rng = np.random.default_rng(SEED)

    def said(seconds: int) -> Material:
        return talk(seconds, int(rng.integers(2**62)))

    def noise(seconds: int) -> Material:
        pictures = rng.integers(0, 256, (seconds, THUMBNAIL**2), np.uint8)
        return Material([Frame(at, picture.tobytes()) for at, picture in enumerate(pictures)])

    greeting, titles = said(30), noise(30)
    yield from growth("Generated speech of 3 min", lambda: greeting + said(150))
    # Given as thumbnails, to spare the decoding of millions of pictures.
    with patch("lpc.ingestion.duplicates.marks._thumbnail", bytes):
        yield from growth("Generated pictures of 3 min", lambda: titles + noise(150))


if __name__ == "__main__":
    parts = {part.__name__: part for part in (logs, speech, pictures, scale)}
    print_table(
        ["Material", "Case", "Sources", "False joins", "Missed", "Search"],
        [row for name in sys.argv[1:] or parts for row in parts[name]()],
    )
