"""Reads the subtitle track inside a video."""

from collections.abc import Iterator

from av.stream import Discard, Disposition

from lpc.files.location import Location
from lpc.language.tags import closeness
from lpc.records import Line
from lpc.sources.subtitles import lines_of
from lpc.sources.subtitles.cues import Cue
from lpc.sources.video.container import open_video

TEXT_CODECS = frozenset(["ass", "mov_text", "srt", "ssa", "subrip", "text", "webvtt"])
# Reading a long file takes a while, and its reader must not be taken for hung.
SIGN_OF_LIFE_PACKETS = 10_000


def track_lines(file: Location, language: str) -> Iterator[list[Line]]:
    """The lines come last, after any number of empty lists."""
    with open_video(file) as video:
        ranked = [
            (rank, stream.index)
            for stream in video.container.streams.subtitles
            # A forced track has only the odd sign or foreign phrase.
            if stream.codec_context and not stream.disposition & Disposition.forced
            if stream.codec_context.name in TEXT_CODECS
            if (rank := closeness(stream.language or "", language)) is not None
        ]
        if not ranked:
            return
        track = video.container.streams[min(ranked)[1]]
        if video.container.format.name.startswith("mov"):  # its index says where the text is
            for stream in video.container.streams:
                stream.discard = Discard.default if stream is track else Discard.all
        cues = []
        for number, packet in enumerate(video.all_packets()):
            if packet.stream_index == track.index and packet.pts is not None:
                start = float(packet.pts * packet.time_base) - video.origin
                end = start + float(packet.duration * packet.time_base) if packet.duration else None
                texts = (subtitle.dialogue.decode(errors="replace") for subtitle in packet.decode())
                cues.append(Cue(start, end, [row for text in texts for row in text.split("\n")]))
            if number % SIGN_OF_LIFE_PACKETS == 0:
                yield []
        yield lines_of(cues)
