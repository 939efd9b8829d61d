"""Makes a copy of a video that browsers play, converting no more than it must."""

from lpc.files.location import Location
from lpc.outputs.remux import rewrite
from lpc.records import digest
from lpc.sources.video.container import open_video

# What every current browser plays, by container.
PLAYS = {
    "mov": (".mp4", ("h264", "vp9", "av1"), ("aac", "mp3", "opus")),
    "matroska": (".webm", ("vp8", "vp9", "av1"), ("opus", "vorbis")),
}


def playable_copy(file: Location, folder: Location) -> Location:
    """The video beside the pages, in a form that browsers play. It is made only once."""
    with open_video(file) as video:
        _, pictures, sounds = plays = PLAYS.get(
            video.container.format.name.split(",")[0], ("", (), ())
        )
        context = video.stream.codec_context
        codec = context.codec.canonical_name
        is_plain = context.pix_fmt in ("yuv420p", "yuvj420p")
        heard = [
            stream.codec_context and stream.codec_context.codec.canonical_name
            for stream in video.container.streams.audio
        ]
        # A browser starts a file's clock at its first frame only in some containers.
        as_it_is = (
            is_plain
            and codec in pictures
            and set(heard[:1]) <= set(sounds)
            and abs(video.origin) < 0.1
        )
    name = digest(file.uri, file.info().stamp)
    copy = folder / "videos" / f"{name}{plays[0] if as_it_is else '.mp4'}"
    if copy.exists():
        return copy
    if as_it_is:
        file.copy_to(copy)
    else:
        with copy.writing() as draft:
            rewrite(file, draft, ".mp4", encode=not (is_plain and codec in PLAYS["mov"][1]))
    return copy
