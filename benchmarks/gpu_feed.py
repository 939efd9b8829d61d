"""How busy a simulated GPU is kept in an ingest from S3 to S3, with slow requests. Needs SeaweedFS.

Ray is told of a GPU that is not there. The encoder decodes what it is given, and then sleeps.
"""

import asyncio
import os
import tempfile
import threading
import time
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.measure import RESNET

FRAMES_A_SECOND = 150  # 75 for each core. One H100 encodes 52 for each of cluster.yaml's 180.
DELAY_SECONDS = 0.1
VIDEOS, FPS, SIDE = 6, 30, 224
PROXY_PORT = 18335


class SimulatedEncoder:
    side = SIDE

    def __call__(self, jpegs: list[bytes]) -> np.ndarray:
        from lpc.encoders.pixels import to_pixels

        return self.of_pixels(np.stack([to_pixels(jpeg, SIDE) for jpeg in jpegs]))

    def of_pixels(self, pixels: np.ndarray) -> np.ndarray:
        started = time.time()
        time.sleep(seconds := len(pixels) / FRAMES_A_SECOND)
        with open(os.environ["LPC_BUSY_LOG"], "a") as log:
            print(started, seconds, len(pixels), file=log)
        return np.ones((len(pixels), 2048), np.float32)


def simulate() -> None:
    """Runs in each of Ray's workers."""
    from lpc.encoders.embedder import Embedder

    Embedder.image_encoder = SimulatedEncoder()  # type: ignore[assignment]


async def delaying_proxy(port: int) -> None:
    async def pipe(source: asyncio.StreamReader, target: asyncio.StreamWriter) -> None:
        try:
            while data := await source.read(2**18):
                if data.startswith((b"GET /", b"PUT /", b"HEAD /", b"POST /", b"DELETE /")):
                    await asyncio.sleep(DELAY_SECONDS)
                target.write(data)
                await target.drain()
        finally:
            target.close()

    async def relay(asked: asyncio.StreamReader, answer: asyncio.StreamWriter) -> None:
        answered, ask = await asyncio.open_connection("127.0.0.1", port)
        await asyncio.gather(pipe(asked, ask), pipe(answered, answer), return_exceptions=True)

    await (await asyncio.start_server(relay, "127.0.0.1", PROXY_PORT)).serve_forever()


def main() -> None:
    import lpc
    from benchmarks.footage import archive
    from benchmarks.measure import print_table
    from benchmarks.soak import PORT, store
    from lpc.execution import runtime
    from tests.support import upload

    start_ray = runtime._init

    def with_a_gpu(runtime_env: dict[str, Any], **options: Any) -> None:
        hook = {"worker_process_setup_hook": "benchmarks.gpu_feed.simulate"}
        start_ray(runtime_env=runtime_env | hook, num_gpus=1, **options)

    runtime._init = with_a_gpu  # type: ignore[assignment]
    with store(), tempfile.TemporaryDirectory() as scratch:
        threading.Thread(target=asyncio.run, args=[delaying_proxy(PORT)], daemon=True).start()
        os.environ["AWS_ENDPOINT_URL"] = f"http://127.0.0.1:{PROXY_PORT}"
        os.environ["LPC_BUSY_LOG"] = log = f"{scratch}/busy"
        videos = upload(archive("h264", 1, VIDEOS, height=180), "s3://soak/videos")
        with runtime.connected():
            del os.environ["LPC_PRIVATE_CLUSTER"]  # whose GPUs would be checked
            print(lpc.ingest(videos, "s3://soak/dataset", fps=FPS, image_encoder=RESNET))
        starts, seconds, frames = np.loadtxt(Path(log)).T
    busy = seconds.sum() / (starts[-1] + seconds[-1] - starts[0])
    header = ["Frames", "Frames in a batch", "Busy, from the first batch to the last"]
    print_table(header, [[int(frames.sum()), f"{frames.mean():.0f}", f"{busy:.0%}"]])


if __name__ == "__main__":
    main()
