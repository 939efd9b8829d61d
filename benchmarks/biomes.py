"""How well the clusters of real Minecraft frames agree with their biome labels."""

import os
import sys
from pathlib import Path

import pyarrow.dataset
from sklearn.metrics import adjusted_mutual_info_score, adjusted_rand_score

import lpc
from benchmarks.measure import RESNET, print_table
from lpc.execution import runtime


def main(out: str) -> None:
    dataset, rows = Path(out, "dataset"), []
    with runtime.connected():
        # Each biome's folder is one source, so a frame's source is its label.
        biomes = len(
            lpc.ingest(
                Path(os.environ["LPC_REAL_DATA"], "frames/biomes"), dataset, image_encoder=RESNET
            ).sources
        )
        for name, settings in (("chosen", {}), ("fixed", {"k": biomes})):
            found = lpc.cluster(dataset, Path(out, name), split="all", **settings).summary
            table = pyarrow.dataset.dataset(Path(out, name, "assignments")).to_table()
            pair = table["source_id"].to_pylist(), table["cluster"].to_pylist()
            scores = (
                f"{score(*pair):.2f}" for score in (adjusted_rand_score, adjusted_mutual_info_score)
            )
            ratio = found["curve"][found["k"] - 1]["f"]
            rows.append([f"{found['k']} ({name})", f"{ratio:.3f}", found["structure"], *scores])
    print_table(
        [f"K, for {biomes} biomes", "f(K)", "Structure", "Adjusted Rand", "Adjusted MI"], rows
    )


if __name__ == "__main__":
    main(*sys.argv[1:])
