"""K-medoids beside scikit-learn-extra's PAM, and `lpc cluster` on a million frames. Generated data.

scikit-learn-extra needs NumPy 1: set LPC_SKLEARN_EXTRA_PYTHON to an interpreter that has it.
"""

import json
import os
import tempfile
import time
from pathlib import Path

import numpy as np

from benchmarks.measure import lpc, measure, print_table
from benchmarks.planted import planted_dataset
from lpc.clustering.kmedoids import distance_matrix, fit_medoids

POINTS, DIMENSIONS, K = 4840, 2560, 10
PAM = f"""
import sys, time, numpy
from sklearn_extra.cluster import KMedoids
distances = numpy.load(sys.argv[1])
started = time.perf_counter()
pam = KMedoids({K}, metric="precomputed", method="pam", init="build")
medoids = pam.fit(distances).medoid_indices_
print(time.perf_counter() - started, distances[medoids].min(0).sum(dtype=float))
"""


def against_pam(scratch: Path) -> None:
    random = np.random.default_rng(0)
    # More groups than K, and of uneven sizes, so that the best medoids are not obvious.
    groups = random.choice(25, POINTS, p=random.dirichlet(np.full(25, 3)))
    points = 0.5 * random.normal(size=(25, DIMENSIONS))[groups] + random.normal(
        size=(POINTS, DIMENSIONS)
    )
    distances = distance_matrix(points.astype(np.float32))
    np.save(scratch / "distances.npy", distances)
    fit_medoids(distances[:50, :50].copy(), 2, 0)  # imports
    started = time.perf_counter()
    medoids = fit_medoids(distances, K, 0, with_silhouette=False).medoids
    ours = time.perf_counter() - started, distances[medoids].min(0).sum(dtype=float)
    peer = measure(os.environ["LPC_SKLEARN_EXTRA_PYTHON"], "-c", PAM, scratch / "distances.npy")
    theirs = tuple(map(float, peer.output.split()))
    rows: list[list[object]] = [
        [name, f"{seconds:.2f}", f"{seconds / ours[0]:.1f}x", f"{loss / theirs[1] - 1:+.3%}"]
        for name, (seconds, loss) in (("lpc", ours), ("scikit-learn-extra PAM", theirs))
    ]
    print_table(
        [f"{POINTS:,} points, K = {K}", "Seconds", "Time against lpc", "Loss against PAM"], rows
    )


def a_million(scratch: Path) -> None:
    dataset = planted_dataset(scratch / "dataset", 7, 200, 5000, (2048, 384))
    run = lpc("cluster", dataset.root, scratch / "out")
    found = json.loads((scratch / "out/clusters.json").read_text())
    row = [
        sum(m["size"] for m in found["medoids"]),
        found["k"],
        f"{run.seconds:.0f}",
        f"{run.peak_mb:.0f}",
    ]
    print_table(["Frames", "K found, of 7", "Seconds", "Peak MB"], [row])


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        against_pam(Path(folder))
        a_million(Path(folder))
