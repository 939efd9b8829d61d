"""What 20,000 generated logs of 800 bytes cost in files, bytes and S3 requests. Needs SeaweedFS."""

import json
import random
import re
from concurrent.futures import ThreadPoolExecutor
from urllib.request import urlopen

from benchmarks.measure import lpc, print_table
from benchmarks.soak import METRICS_PORT, store
from lpc.files.location import Location
from lpc.storage.dataset import Dataset

LOGS, EVENTS = 20_000, 12


def log(seed: int) -> bytes:
    rng, time, rows = random.Random(seed), 0.0, []
    for _ in range(EVENTS):
        time += rng.randint(10, 400) / 10
        actor, kind = rng.randrange(40), rng.choice(["goal", "foul", "save", "corner"])
        rows.append(
            {"time": round(time, 1), "type": kind, "actor": f"p{actor}", "team": "AB"[actor % 2]}
        )
    return "".join(json.dumps(row) + "\n" for row in rows).encode()


def requests() -> int:
    with urlopen(f"http://127.0.0.1:{METRICS_PORT}/metrics") as page:
        counts = re.findall(r"(?m)^SeaweedFS_s3_request_total\S* (\S+)$", page.read().decode())
    return round(sum(map(float, counts)))


def main() -> None:
    archive, dataset, rows = Location("s3://soak/logs"), Location("s3://soak/dataset"), []
    files = {archive / f"m{n}/events.jsonl": log(n) for n in range(LOGS)}
    with store():
        with ThreadPoolExecutor(8) as pool:
            list(pool.map(Location.write_bytes, files, files.values()))
        for run in ("First ingest", "Nothing to do"):
            before = requests()
            timed = lpc("ingest", archive, dataset)
            asked, stored = requests() - before, dataset.files(recursive=True)
            size = sum(info.size for info in stored.values()) / sum(map(len, files.values()))
            count = sum(file.suffix == ".parquet" for file in stored)
            rows.append([run, f"{timed.seconds:.1f}", count, f"{size:.2f}", f"{asked / LOGS:.3f}"])
        assert len({row.group for row in Dataset.open(dataset).finished()}) == LOGS
    print_table(
        ["", "Seconds", "Parquet files", "Bytes, against the logs'", "Requests a log"], rows
    )


if __name__ == "__main__":
    main()
