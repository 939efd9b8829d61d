"""The default decoder: feeds FFmpeg only the packets that the wanted frames depend on."""

import heapq
from collections.abc import Iterator
from itertools import chain, count
from typing import Any

import av
from av.video.reformatter import VideoReformatter
from PIL import Image

from lpc.sources.video import hdr
from lpc.sources.video.container import Video
from lpc.sources.video.selection import Packet, Sampler, packets_to_decode

# These store no presentation times, so what is shown when is known only by decoding it all.
UNTIMED_FORMATS = ("avi", "asf", "mpeg", "h264", "hevc", "m4v", "mpegvideo")
IDR_UNIT = 5

Decoded = Iterator[tuple[float, av.VideoFrame]]


def sample(
    video: Video, sampler: Sampler, shorter_side: int, threads: int
) -> Iterator[tuple[float, Image.Image]]:
    context = video.stream.codec_context
    context.thread_count = threads
    context.thread_type = "AUTO"
    untimed = video.container.format.name in UNTIMED_FORMATS
    reformatter = VideoReformatter()
    for time, frame in (_decode_all if untimed else _decode_needed)(video, sampler):
        if frame.is_corrupt:
            video.note_damage(f"the picture is damaged near {time:.1f} s")
        width, height = video.stored_size(shorter_side)
        is_hdr = frame.color_trc in (hdr.PQ, hdr.HLG)
        form = "rgb48le" if is_hdr else "rgb24"
        rgb = reformatter.reformat(frame, width, height, form, interpolation="AREA", threads=1)
        pixels: Any = rgb.to_ndarray()
        image = Image.fromarray(hdr.to_standard(pixels, frame.color_trc) if is_hdr else pixels)
        yield time, image.rotate(frame.rotation, expand=True) if frame.rotation else image


def _decode_needed(video: Video, sampler: Sampler) -> Decoded:
    context = video.stream.codec_context
    context.open()  # now, since dav1d keeps for good whatever `skip_frame` it is opened with
    expected: dict[int | None, float] = {}

    def wanted(frames: list[av.VideoFrame]) -> Decoded:
        return ((expected.pop(frame.pts), frame) for frame in frames if frame.pts in expected)

    for packet in packets_to_decode(_headers(video), sampler):
        if packet.restart:
            yield from wanted(_decode(video, None))
            context.flush_buffers()
        if packet.wanted:
            expected[packet.payload.pts] = packet.time
        context.skip_frame = "DEFAULT" if packet.wanted else "NONREF"
        yield from wanted(_decode(video, packet.payload))
    yield from wanted(_decode(video, None))
    if expected:
        video.note_damage(f"the picture is missing near {min(expected.values()):.1f} s")


def _headers(video: Video) -> Iterator[Packet]:
    context = video.stream.codec_context
    is_h264, extradata = context.name == "h264", context.extradata or b""
    time = 0.0
    started = False  # a recording can begin in the middle of a group of pictures
    for packet in video.packets():
        started = started or packet.is_keyframe
        time = time if packet.pts is None else video.seconds(packet.pts)
        shown = started and packet.pts is not None and time >= 0 and not packet.is_discard
        independent = packet.is_keyframe and (not is_h264 or _has_idr(bytes(packet), extradata))
        yield Packet(time, independent, packet, shown)


def _has_idr(packet: bytes, extradata: bytes) -> bool:
    """H.264 also flags gradual refresh points as keyframes. Only an IDR picture stands alone."""
    if not extradata.startswith(b"\1"):  # units follow start codes
        return any(unit and unit[0] & 31 == IDR_UNIT for unit in packet.split(b"\0\0\1")[1:])
    width, place = (extradata[4] & 3) + 1, 0  # units follow their lengths
    while place + width < len(packet):
        if packet[place + width] & 31 == IDR_UNIT:
            return True
        place += width + int.from_bytes(packet[place : place + width])
    return False


def _decode_all(video: Video, sampler: Sampler) -> Decoded:
    """Frames leave the decoder in the order shown, so each takes the earliest unused time."""
    times: list[float] = []
    steady = count(0, video.frame_length)
    first: int | None = None
    best: tuple[float, av.VideoFrame] | None = None
    for packet in chain(video.packets(), [None]):
        if packet is not None:
            first = packet.dts if first is None else first
            fallback = next(steady)
            timed = packet.dts is not None and first is not None
            offset = ((packet.dts or 0) - (first or 0)) * video.tick if timed else fallback
            heapq.heappush(times, round(video.start + offset, 6))
        for frame in _decode(video, packet):
            time = heapq.heappop(times) if times else video.end
            video.end = max(video.end, time + video.frame_length)
            if best and sampler.slot(best[0]) != sampler.slot(time):
                yield best
                best = None
            if best is None or sampler.exact:
                best = time, frame
    if best:
        yield best


def _decode(video: Video, packet: Any) -> list[av.VideoFrame]:
    """Decodes a packet, or with None drains the decoder."""
    try:
        return video.stream.codec_context.decode(packet)
    except av.FFmpegError as error:
        timed = packet is not None and packet.pts is not None
        near = video.seconds(packet.pts) if timed else video.end
        video.note_damage(f"the picture is damaged near {near:.1f} s ({error.strerror})")
        return []
