"""League games a minute through `lpc ingest`, start-up included, beside only parsing their JSON."""

import json
import os
import shutil
import tempfile
import time
from pathlib import Path

from benchmarks.measure import lpc, print_table
from lpc.storage.dataset import Dataset

COPIES = 6


def main() -> None:
    league = Path(os.environ["LPC_REAL_DATA"], "league")
    with tempfile.TemporaryDirectory() as scratch:
        logs, dataset = Path(scratch, "logs"), Path(scratch, "dataset")
        for copy in range(COPIES):
            for name in ("pro-v4", "pro-v5"):
                folder = shutil.copytree(league / name, logs / f"{name}-{copy}")
                for file in folder.rglob("*.json"):  # identical files would be read only once
                    file.write_bytes(file.read_bytes() + b" " * copy)
        started = time.perf_counter()
        for file in logs.rglob("*.json"):
            json.loads(file.read_bytes())
        timed = {"`json.loads` alone, one core": time.perf_counter() - started}
        arguments = "ingest", logs, dataset, "--data-dragon", league / "data-dragon"
        timed["`lpc ingest`"] = lpc(*arguments).seconds
        timed["`lpc ingest` again, with nothing to do"] = lpc(*arguments).seconds
        games = sum(row.status == "ok" for row in Dataset.open(dataset).sources())
    rows: list[list[object]] = [[k, f"{s:.1f}", f"{60 * games / s:,.0f}"] for k, s in timed.items()]
    print_table([f"{games:,} games", "Seconds", "Games a minute"], rows)


if __name__ == "__main__":
    main()
