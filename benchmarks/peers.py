"""The contenders of sampling and ingest, each run alone: `python peers.py NAME ARGUMENT...`.

It imports nothing at the top, so that it runs in the peers' own environment too. It prints the
frames that it took and its seconds.
"""

import subprocess
import sys
import time
from collections.abc import Callable
from functools import partial
from multiprocessing import Pool
from pathlib import Path
from typing import Any

WIDTH, HEIGHT = 455, 256  # what lpc stores of 16:9 by default
SIDE = 224


def on_each_core(work: Callable[..., int], folder: str, *more: str) -> int:
    """A video a core, each on one thread."""
    with Pool() as pool:
        return sum(
            pool.starmap(work, [(path, *more) for path in sorted(Path(folder).iterdir())], 1)
        )


def with_lpc(path: Path, sampling: str = "cheapest") -> int:
    from lpc.files.location import Location
    from lpc.settings import SamplingSettings
    from lpc.sources.video import sample_frames
    from lpc.sources.video.container import open_video

    file = Location.of(path)
    with open_video(file) as video:
        return sum(1 for _ in sample_frames(file, video, SamplingSettings(sampling=sampling)))


def with_decord(path: Path) -> int:
    import decord

    reader = decord.VideoReader(str(path), width=WIDTH, height=HEIGHT, num_threads=1)
    wanted = range(0, len(reader), round(reader.get_avg_fps()))
    batches = (wanted[first : first + 64] for first in range(0, len(wanted), 64))
    return sum(len(reader.get_batch(batch).asnumpy()) for batch in batches)


def with_ffmpeg(path: Path) -> int:
    output = f"-filter_threads 1 -vf fps=1,scale={WIDTH}:{HEIGHT} -pix_fmt rgb24 -f rawvideo -"
    command = ["ffmpeg", "-v", "error", "-threads", "1", "-i", str(path), *output.split()]
    return len(subprocess.check_output(command)) // (WIDTH * HEIGHT * 3)


def daft_frames(path: Path, width: int, height: int) -> Any:
    """One video, since Daft 0.7.26 hangs on two cores when it is given several."""
    import daft

    return daft.read_video_frames(str(path), height, width, sample_interval_seconds=1)


def with_daft(path: Path) -> int:
    return sum(1 for _ in daft_frames(path, WIDTH, HEIGHT).iter_rows())


def export(encoder: str, graph: str) -> int:
    """Done beforehand, so that the peer never waits for torch. Its int8 is too far from fp32."""
    import torch
    from transformers import AutoModel

    tower = AutoModel.from_pretrained(encoder).vision_model.eval()
    torch.onnx.export(tower, (torch.zeros(1, 3, SIDE, SIDE),), graph, verbose=False)
    return 0


def ingest_with_daft(path: Path, graph: str, out: str) -> int:
    import numpy as np
    import onnxruntime
    import pyarrow as pa
    import pyarrow.parquet as pq

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(graph, options)
    frames, vectors = [], []
    for part in daft_frames(path, SIDE, SIDE).select("data").iter_partitions():
        for frame in part.to_pydict()["data"]:
            image = np.float32(frame).transpose(2, 0, 1)[None] / 127.5 - 1
            frames.append(bytes(frame))
            vectors.append(session.run(None, {"pixel_values": image})[1].ravel())
    pq.write_table(pa.table({"frame": frames, "embedding": vectors}), Path(out, path.stem))
    return len(frames)


CONTENDERS: dict[str, Callable[..., int]] = {
    "lpc": partial(on_each_core, with_lpc),
    "lpc-exact": partial(on_each_core, partial(with_lpc, sampling="exact")),
    "decord": partial(on_each_core, with_decord),
    "ffmpeg": partial(on_each_core, with_ffmpeg),
    "daft": partial(on_each_core, with_daft),
    "export": export,
    "daft-ingest": lambda graph, folder, out: on_each_core(ingest_with_daft, folder, graph, out),
}

if __name__ == "__main__":
    started = time.perf_counter()
    print(CONTENDERS[sys.argv[1]](*sys.argv[2:]), time.perf_counter() - started)
