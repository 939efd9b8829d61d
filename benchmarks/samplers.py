"""One contender of the sampling benchmark: `python samplers.py NAME FOLDER`.

It runs alone so that decord2, which takes decord's module name, can use another interpreter.
"""

import sys
import time
from multiprocessing import Pool
from pathlib import Path

WIDTH, HEIGHT = 455, 256  # what lpc stores of 16:9 by default


def with_lpc(path: Path, sampling: str = "cheapest") -> int:
    from lpc.settings import SamplingSettings
    from lpc.sources.video import sample_frames
    from lpc.sources.video.container import open_video
    from lpc.storage.location import Location

    file = Location.of(path)
    with open_video(file) as video:
        return sum(1 for _ in sample_frames(file, video, SamplingSettings(sampling=sampling)))


def with_lpc_exact(path: Path) -> int:
    return with_lpc(path, "exact")


def with_decord(path: Path) -> int:
    import decord

    reader = decord.VideoReader(str(path), width=WIDTH, height=HEIGHT, num_threads=1)
    wanted = range(0, len(reader), round(reader.get_avg_fps()))
    batches = (wanted[first : first + 64] for first in range(0, len(wanted), 64))
    return sum(len(reader.get_batch(batch).asnumpy()) for batch in batches)


if __name__ == "__main__":
    name, folder = sys.argv[1:]
    started = time.perf_counter()
    with Pool() as pool:  # a video a core, each decoded on one thread
        frames = sum(pool.map(globals()[f"with_{name}"], sorted(Path(folder).iterdir()), 1))
    print(frames, time.perf_counter() - started)
