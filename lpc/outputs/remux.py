"""Writes all or part of a video again, with other sound or subtitles and the same picture."""

import math
import struct
from collections.abc import Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from itertools import chain
from typing import Any, Protocol

import av
import numpy as np
from numpy.typing import NDArray

from lpc.errors import SourceError
from lpc.files.location import Location
from lpc.outputs.chapters import spans
from lpc.outputs.commentary import inert
from lpc.records import Chapter, Comment
from lpc.sources.video.container import Video, length_of, open_video, shown_at
from lpc.sources.video.sound import Resampler

RATE = 48_000
FORMATS = {".mp4": "mp4", ".mkv": "matroska"}
AUDIO = {".m4a": ("ipod", "aac"), ".wav": ("wav", "pcm_s16le")}
IN_MP4 = ("h264", "hevc", "av1", "vp9", "mpeg4")
GAP_SAMPLES = RATE // 10
MILLISECOND = Fraction(1, 1000)
ENCODED_SIDE = 540
# FFmpeg's subtitle encoders will not open without this header.
ASS_HEADER = b"[Script Info]\nScriptType: v4.00+\n"

Stereo = NDArray[np.float32]  # (2, samples)


class Mixer(Protocol):
    end: float  # when it has nothing more to add, as far as it knows yet

    def __call__(self, sound: Stereo, first: int) -> Stereo: ...


def suffix_for(file: Location) -> str:
    with open_video(file) as video:
        return ".mp4" if video.stream.codec_context.codec.canonical_name in IN_MP4 else ".mkv"


def rewrite(
    file: Location,
    path: str,
    suffix: str,
    *,
    span: tuple[float, float] = (0, math.inf),
    mixer: Mixer | None = None,
    subtitles: Sequence[Comment] = (),
    chapters: Sequence[Chapter] = (),
    encode: bool = False,
) -> None:
    """A span starts at the keyframe before it. With `encode`, the picture becomes H.264."""
    options = {"movflags": "faststart"} if suffix == ".mp4" else {}
    try:
        with (
            open_video(file) as video,
            av.open(path, "w", FORMATS[suffix], container_options=options) as out,
        ):
            picture = (Encoded if encode else Copied)(video, out)
            heard = next(iter(video.container.streams.audio), None)
            sound = Soundtrack(out, mixer) if heard or mixer else None
            cues = _cues(out, suffix, subtitles)
            _set_chapters(out, chapters, length_of(file) if chapters else 0)
            origin, packets = _from_keyframe(video, span[0])
            for packet in packets:
                stamp = packet.pts if packet.dts is None else packet.dts
                time = float((stamp or 0) * packet.time_base) - origin
                if packet.stream_index == video.stream.index:
                    if time + origin - video.origin > span[1]:
                        break
                    picture.add(packet, origin)
                    while cues and cues[-1].pts * MILLISECOND <= time:
                        out.mux(cues.pop())
                    if sound and not heard:
                        sound.fill(time)
                elif sound and heard and packet.stream_index == heard.index:
                    sound.add(packet, origin)
            picture.finish()
            out.mux(cues[::-1])
            if sound:
                sound.finish(picture.end)
    except (av.FFmpegError, ValueError) as error:
        raise SourceError(f"its video cannot be copied ({error}); convert it to H.264") from error


def write_audio(path: str, suffix: str, mixer: Mixer, chapters: Sequence[Chapter]) -> None:
    container, codec = AUDIO[suffix]
    with av.open(path, "w", container) as out:
        sound = Soundtrack(out, mixer, codec)
        _set_chapters(out, chapters, mixer.end)
        while sound.written < round(mixer.end * RATE):
            sound.fill(mixer.end)
        sound.finish(mixer.end)


def _set_chapters(out: Any, chapters: Sequence[Chapter], end: float) -> None:
    out.set_chapters(
        [
            {"id": n, "start": a, "end": b, "time_base": MILLISECOND, "metadata": {"title": title}}
            for n, (a, b, title) in enumerate(spans(chapters, end), 1)
        ]
    )


def _from_keyframe(video: Video, start: float) -> tuple[float, Iterator[Any]]:
    """The container's time that becomes zero, and the packets from there on."""
    if not start:
        return video.origin, video.all_packets()
    video.seek(start)
    packets, group = video.all_packets(), list[Any]()
    for packet in packets:
        is_picture = packet.stream_index == video.stream.index
        time = video.seconds(shown_at(packet))
        if is_picture and packet.is_keyframe and (time <= start or not group):
            origin, group = time + video.origin, [packet]
        elif group:
            group.append(packet)
        if group and is_picture and time > start:
            break
    if not group:
        raise SourceError(f"it has no keyframe near {start:.0f} s")
    return origin, chain(group, packets)


class Copied:
    def __init__(self, video: Video, out: Any) -> None:
        self.out, self.end = out, 0.0
        self.decoded: int | None = None
        self.stream = out.add_stream_from_template(video.stream, opaque=True)

    def add(self, packet: Any, origin: float) -> None:
        shift = round(origin / packet.time_base)
        after_the_last = round(self.end / packet.time_base) + shift
        packet.pts = shown_at(packet, after_the_last) - shift
        packet.dts = None if packet.dts is None else packet.dts - shift
        if packet.dts is not None:
            # A step back that is too small to be a break would still stop the muxer.
            if self.decoded is not None and packet.dts <= self.decoded:
                packet.dts = self.decoded + math.ceil(MILLISECOND / packet.time_base)
                packet.pts = max(packet.pts, packet.dts)
            self.decoded = packet.dts
        self.end = max(self.end, float((packet.pts + (packet.duration or 0)) * packet.time_base))
        packet.stream = self.stream
        self.out.mux(packet)

    def finish(self) -> None:
        pass


class Encoded:
    def __init__(self, video: Video, out: Any) -> None:
        self.video, self.out, self.end = video, out, 0.0
        self.stream = out.add_stream("libx264", options={"preset": "veryfast", "crf": "26"})
        width, height = (n + n % 2 for n in video.stored_size(ENCODED_SIDE))
        self.size = width, height
        self.stream.codec_context.width, self.stream.codec_context.height = self.size
        self.stream.codec_context.time_base = MILLISECOND

    def add(self, packet: Any, origin: float) -> None:
        self.origin, frames = origin, []
        with suppress(av.FFmpegError):  # a damaged picture is skipped
            frames = self.video.stream.codec_context.decode(packet)
        for frame in frames:
            stamp = None if frame.pts is None else frame.pts * self.video.tick - origin
            time = (
                self.end
                if stamp is None
                else max(stamp, self.end - self.video.frame_length + 0.002)
            )
            if frame.rotation and not self.end:
                self.stream.set_display_rotation(frame.rotation)
            frame = frame.reformat(*self.size, "yuv420p")
            frame.pts, frame.time_base, frame.pict_type = round(time * 1000), MILLISECOND, 0
            self.out.mux(self.stream.encode(frame))
            self.end = time + self.video.frame_length

    def finish(self) -> None:
        self.add(None, self.origin)
        self.out.mux(self.stream.encode(None))


class Soundtrack:
    """Stereo with no gaps, so that it stays in step with the picture in any player."""

    def __init__(self, out: Any, mixer: Mixer | None, codec: str = "aac") -> None:
        self.out, self.mixer, self.written = out, mixer, 0
        self.stream = out.add_stream(codec, RATE, layout="stereo", bit_rate=160_000)
        self.resampler = Resampler("fltp", "stereo", RATE)

    def add(self, packet: Any, origin: float) -> None:
        for time, samples in self.resampler(packet):
            early = self.written - round((time - origin) * RATE)
            if early < -GAP_SAMPLES or (early < 0 and not self.written):
                self.fill(time - origin)
            self._write(samples[:, early:] if early > GAP_SAMPLES * bool(self.written) else samples)

    def fill(self, until: float) -> None:
        while (missing := round(until * RATE) - self.written) > 0:
            self._write(np.zeros((2, min(missing, RATE)), np.float32))

    def finish(self, end: float) -> None:
        self.fill(end)
        self.out.mux(self.stream.encode(None))

    def _write(self, samples: Stereo) -> None:
        if samples.size:
            mixed = self.mixer(samples, self.written) if self.mixer else samples
            frame = av.AudioFrame.from_ndarray(np.ascontiguousarray(mixed), "fltp", "stereo")
            frame.sample_rate, frame.pts, frame.time_base = RATE, self.written, Fraction(1, RATE)
            self.out.mux(self.stream.encode(frame))
            self.written += samples.shape[1]


def _cues(out: Any, suffix: str, comments: Sequence[Comment]) -> list[Any]:
    """A new subtitle track's packets, the last first."""
    if not comments:
        return []
    stream = out.add_stream("mov_text" if suffix == ".mp4" else "subrip")
    stream.codec_context.subtitle_header = ASS_HEADER
    stream.codec_context.time_base = stream.time_base = MILLISECOND
    packets = []
    for comment in reversed(comments):
        text = inert(comment.text).encode()
        packet = av.Packet(struct.pack(">H", len(text)) + text if suffix == ".mp4" else text)
        packet.stream, packet.time_base = stream, MILLISECOND
        packet.pts = packet.dts = round(comment.start * 1000)
        packet.duration = round((comment.end - comment.start) * 1000)
        packets.append(packet)
    return packets
