"""Builds long benchmark videos from short real gameplay clips."""

import os
import subprocess
from pathlib import Path

CODECS = {
    "h264": ("mp4", "-c:v libx264 -preset veryfast -bf 3 -b:v 2500k"),
    "vp9": ("webm", "-c:v libvpx-vp9 -deadline realtime -cpu-used 8 -b:v 1500k"),
    "av1": ("mp4", "-c:v libsvtav1 -preset 11 -b:v 1200k"),
}
# About what YouTube serves: a keyframe every five seconds.
KEYFRAME_SECONDS = 5
MASTER_SECONDS = 60


def cache() -> Path:
    folder = Path(os.environ.get("LPC_BENCHMARK_CACHE", Path.home() / ".cache/lpc-benchmarks"))
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def ffmpeg(*arguments: object, output: Path) -> Path:
    if not output.exists():
        draft = output.with_name(f".{output.name}")
        command = ["ffmpeg", "-v", "error", "-y", *map(str, arguments), str(draft)]
        subprocess.run(command, check=True, env={**os.environ, "SVT_LOG": "0"})
        draft.rename(output)
    return output


def master(codec: str, height: int, fps: int) -> Path:
    """A minute of real play. Clips are retimed, not padded, so no frame is a cheap duplicate."""
    clips = sorted(Path(os.environ["LPC_REAL_DATA"], "video/minecraft").glob("play-long-*.mp4"))
    inputs = [part for clip in clips for part in ("-i", clip)]
    graph = f"concat=n={len(clips)},setpts=N/{fps}/TB,scale={height * 16 // 9}:{height}"
    suffix, options = CODECS[codec]
    return ffmpeg(
        *inputs,
        *("-filter_complex", graph, "-r", fps, "-t", MASTER_SECONDS, "-pix_fmt", "yuv420p"),
        *(*options.split(), "-g", KEYFRAME_SECONDS * fps),
        output=cache() / f"{codec}-{height}p{fps}.{suffix}",
    )


def archive(codec: str, minutes: int, videos: int = 1, height: int = 720, fps: int = 30) -> Path:
    """A folder of videos, each the master repeated without re-encoding."""
    source = master(codec, height, fps)
    folder = cache() / f"{source.stem}-{videos}x{minutes}min"
    folder.mkdir(exist_ok=True)
    for index in range(videos):
        output = folder / f"video-{index}{source.suffix}"
        ffmpeg("-stream_loop", minutes - 1, "-i", source, "-c", "copy", output=output)
    return folder
