"""Makes a copy of a video that browsers play, converting no more than it must."""

import math

from lpc.files.location import Location
from lpc.outputs.remux import rewrite
from lpc.records import digest
from lpc.sources.video.container import Video, open_video

# What every current browser plays, by container.
PLAYS = {
    "mov": (".mp4", ("h264", "vp9", "av1"), ("aac", "mp3", "opus")),
    "matroska": (".webm", ("vp8", "vp9", "av1"), ("opus", "vorbis")),
}


def _has_picture_in(video: Video, codecs: tuple[str, ...]) -> bool:
    context = video.stream.codec_context
    return context.pix_fmt in ("yuv420p", "yuvj420p") and context.codec.canonical_name in codecs


def write_playable(file: Location, path: str, span: tuple[float, float] = (0, math.inf)) -> None:
    """As MP4."""
    with open_video(file) as video:
        encode = not _has_picture_in(video, PLAYS["mov"][1])
    rewrite(file, path, ".mp4", span=span, encode=encode)


def playable_copy(file: Location, folder: Location) -> Location:
    """The video beside the pages, in a form that browsers play. It is made only once."""
    with open_video(file) as video:
        suffix, pictures, sounds = PLAYS.get(
            video.container.format.name.split(",")[0], ("", (), ())
        )
        heard = [
            stream.codec_context and stream.codec_context.codec.canonical_name
            for stream in video.container.streams.audio
        ]
        # A browser starts a file's clock at its first frame only in some containers.
        as_it_is = (
            _has_picture_in(video, pictures)
            and set(heard[:1]) <= set(sounds)
            and abs(video.origin) < 0.1
        )
    name = digest(file.uri, file.info().stamp)
    copy = folder / "videos" / f"{name}{suffix if as_it_is else '.mp4'}"
    if copy.exists():
        return copy
    if as_it_is:
        file.copy_to(copy)
    else:
        with copy.writing() as draft:
            write_playable(file, draft)
    return copy
