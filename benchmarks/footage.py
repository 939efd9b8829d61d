"""Builds long benchmark videos from short real gameplay clips."""

import os
import shutil
import subprocess
from pathlib import Path

from benchmarks.measure import lpc
from lpc.files.location import Location
from lpc.sources.discovery import discover
from lpc.sources.subtitles import read_lines
from tests.footage import write_srt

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
    """Up to a minute of real play, retimed and not padded, so no frame is a cheap duplicate."""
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
    folder = cache() / f"{source.stem}-{videos}-of-{minutes}min"
    folder.mkdir(exist_ok=True)
    for index in range(videos):
        output = folder / f"video-{index}{source.suffix}"
        title = "-metadata", f"title={index}"  # lpc would read identical files only once
        ffmpeg(
            "-stream_loop",
            -1,
            "-i",
            source,
            "-t",
            60 * minutes,
            *title,
            "-c",
            "copy",
            output=output,
        )
    return folder


def captioned_archive(seconds: int, videos: int = 8) -> Path:
    """Other clips, size and keyframes than `master`'s, under unrelated Let's Play speech."""
    real, folder = Path(os.environ["LPC_REAL_DATA"]), cache() / f"captioned-{videos}x{seconds}s"
    folder.mkdir(exist_ok=True)
    clips = sorted(real.glob("video/minecraft/task-*.mp4"))
    inputs = [part for clip in clips for part in ("-i", clip)]
    transcripts = sorted(real.glob("subtitles/minecraft-lets-plays/*.lrc"))
    said = (line.text for file in transcripts for line in read_lines(Location.of(file)))
    for index in range(videos):
        # Each has its own speed and part of the picture, or they would be taken for copies.
        graph = (
            f"concat=n={len(clips)},setpts=PTS*{1 + index / 10},"
            f"crop=480:270:{index * 20}:{index * 10},scale=854:480"
        )
        loop = ffmpeg(
            *(*inputs, "-filter_complex", graph, "-r", 30, "-g", 90, "-preset", "veryfast"),
            output=cache() / f"tasks-{index}.mp4",
        )
        video = folder / f"video-{index}.mp4"
        ffmpeg("-stream_loop", -1, "-i", loop, "-t", seconds, "-c", "copy", output=video)
        if not video.with_suffix(".srt").exists():
            cues = [(at, at + 3, next(said)) for at in range(0, seconds - 2, 4)]
            write_srt(video.with_suffix(".srt"), cues)
    return folder


def captioned_dataset(seconds: int) -> Path:
    lpc("ingest", captioned_archive(seconds), dataset := cache() / f"dataset-{seconds}s")
    return dataset


def league_games(count: int) -> Path:
    folder = cache() / f"league-{count}"
    if not folder.exists():
        games = discover(Path(os.environ["LPC_REAL_DATA"], "league/pro-v4")).sources
        folder.mkdir()
        for game in games[:count]:
            for file in filter(None, (game.path, game.details)):
                shutil.copy(file, folder)
    return folder
