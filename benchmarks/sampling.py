"""Frame sampling at 1 FPS, beside decord, decord2, Daft and ffmpeg."""

import sys

from benchmarks import peers
from benchmarks.footage import archive
from benchmarks.measure import measure, peers_python, print_table

CASES = [("h264", 720, 30, 3), ("h264", 1080, 60, 1), ("vp9", 720, 30, 2), ("av1", 720, 30, 2)]


def main() -> None:
    contenders = {
        "lpc": (sys.executable, "lpc"),
        "lpc, exact grid": (sys.executable, "lpc-exact"),
        "decord": (sys.executable, "decord"),
        "decord2": (peers_python(), "decord"),
        "Daft": (peers_python(), "daft"),
        "ffmpeg": (sys.executable, "ffmpeg"),
    }
    rows: list[list[object]] = []
    for codec, height, fps, minutes in CASES:
        folder, times = archive(codec, minutes, 2, height, fps), {}
        for name, (python, work) in contenders.items():
            if (name, codec) != ("decord", "av1"):  # it cannot open AV1
                frames, seconds = measure(python, "-P", peers.__file__, work, folder).output.split()
                assert abs(int(frames) - 120 * minutes) <= 2, (name, frames)
                times[name] = float(seconds)
        lead = min(seconds for name, seconds in times.items() if "lpc" not in name) / times["lpc"]
        cells = (f"{times[name]:.1f}" if name in times else "" for name in contenders)
        rows.append([f"{codec} {height}p{fps}, {2 * minutes} min", *cells, f"{lead:.2f}x"])
    print_table(["Seconds", *contenders, "Lead over the fastest peer"], rows)


if __name__ == "__main__":
    main()
