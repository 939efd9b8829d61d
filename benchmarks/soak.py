"""Ingests thousands of small sources from S3 to S3, beside a tenth as many. Needs SeaweedFS."""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path

import boto3
from botocore.exceptions import BotoCoreError, ClientError

from benchmarks.footage import cache, ffmpeg, master
from benchmarks.measure import ON_RAY, RESNET, lpc, measure, print_table
from lpc.files.location import Location
from lpc.storage.dataset import Dataset

SOURCES = 2000  # of each kind
BAD_EVERY = 50
CLIP_SECONDS, CLIPS = 4, 12
PORT, METRICS_PORT = 18333, 18334


@contextmanager
def store() -> Iterator[None]:
    os.environ.update(
        AWS_ENDPOINT_URL=f"http://127.0.0.1:{PORT}",
        AWS_ACCESS_KEY_ID="soak",
        AWS_SECRET_ACCESS_KEY="soak-secret",
        AWS_DEFAULT_REGION="us-east-1",
        AWS_EC2_METADATA_DISABLED="true",
    )
    with tempfile.TemporaryDirectory() as folder:
        options = f"-dir={folder} -ip=127.0.0.1 -ip.bind=127.0.0.1 -s3 -s3.port={PORT}"
        options += (
            " -s3.port.iceberg=0 -master.telemetry=false -master.volumeSizeLimitMB=1024 "
            f"-volume.max=20 -metricsPort={METRICS_PORT} -metricsIp=127.0.0.1"
        )
        command = [shutil.which("weed") or sys.exit("weed is not on PATH"), "server"]
        server = subprocess.Popen([*command, *options.split()], stderr=subprocess.DEVNULL)
        try:
            while server.poll() is None:
                with suppress(BotoCoreError, ClientError):
                    boto3.client("s3").create_bucket(Bucket="soak")
                    break
                time.sleep(1)
            yield
        finally:
            server.kill()


def archive(folder: Location, count: int) -> list[Location]:
    """Real clips with generated subtitles, and real League logs. Returns the bad files."""
    clips = [
        ffmpeg(
            *("-ss", n * CLIP_SECONDS, "-t", CLIP_SECONDS, "-i", master("h264", 720, 30)),
            *("-vf", "scale=-2:360", "-preset", "veryfast"),
            output=cache() / f"clip-{n}.mp4",
        ).read_bytes()
        for n in range(CLIPS)
    ]
    games = sorted(Path(os.environ["LPC_REAL_DATA"], "league/pro-v4").glob("*.json"))
    logs = [game.read_bytes() for game in games if game.read_bytes().startswith(b'{"match"')]
    files, bad = {}, []
    for n in range(count):
        video, log = folder / f"videos/part {n} [x].mp4", folder / f"logs/{n}_timeline.json"
        # Identical files would be read only once. MP4 readers skip a box named "free".
        files[video] = clips[n % CLIPS] + (12).to_bytes(4) + b"free" + n.to_bytes(4)
        files[log] = logs[n % len(logs)] + b" " * n
        words = f"1\n00:00:00,000 --> 00:00:03,000\nThis is part {n} of our walk.\n"
        files[folder / f"videos/part {n} [x].srt"] = words.encode()
        if n % BAD_EVERY == 0:
            bad += [video, log]
    files |= {file: files[file][: 1000 + n] for n, file in enumerate(bad)}
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(Location.write_bytes, files, files.values()))
    return bad


def main() -> None:
    columns = {}
    with store():
        for count in (SOURCES // 10, SOURCES):
            source, dataset = (Location(f"s3://soak/{name}-{count}") for name in ("in", "out"))
            bad = archive(source, count)
            first = measure(*ON_RAY, "ingest", source, dataset, "--image-encoder", RESNET, status=3)
            failed = {row.path for row in Dataset.open(dataset).sources() if row.status != "ok"}
            assert failed == {file.uri for file in bad}
            retry = lpc("ingest", source, dataset, status=3)
            for file in bad:
                file.delete()
                Location(file.uri.replace(".mp4", ".srt")).delete()
            rerun = lpc("ingest", source, dataset)
            columns[f"{2 * count:,} sources"] = {
                "Seconds": f"{first.seconds:.0f}",
                "Seconds a source": f"{first.seconds / count / 2:.3f}",
                "Driver's peak MB": f"{first.driver_mb:.0f}",
                "Failed, all of them bad files": len(failed),
                "Rerun that tries those again, seconds": f"{retry.seconds:.1f}",
                "Rerun with nothing to do, seconds": f"{rerun.seconds:.1f}",
                "The same, against the first run": f"{rerun.seconds / first.seconds:.1%}",
                "The same, peak MB": f"{rerun.driver_mb:.0f}",
            }
            print(columns, file=sys.stderr, flush=True)
    small, large = columns.values()
    print_table(["", *columns], [[name, small[name], large[name]] for name in small])


if __name__ == "__main__":
    main()
