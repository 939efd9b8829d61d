"""Recordings of streams, whose clocks restart or jump where their pieces were joined."""

import re

import av
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lpc.errors import SourceError
from lpc.files.location import Location
from lpc.outputs.playable import playable_copy
from lpc.outputs.remux import rewrite
from lpc.records import SPEECH_RATE
from lpc.settings import SamplingSettings
from lpc.sources.discovery import discover
from lpc.sources.recording import Recording
from lpc.sources.subtitles.track import track_lines
from lpc.sources.video import sample_frames
from lpc.sources.video.container import open_video
from lpc.sources.video.sound import stretches
from tests.footage import ffmpeg, picture_of, steady, time_shown, write_srt, write_video

PIECE, FPS = 4, 10
WRAP = 2**33 / 90_000
H264 = ("-c:v", "libx264", "-preset", "ultrafast", "-bf", 2, "-c:a", "aac")
FRAGMENTS = "frag_keyframe+empty_moov+default_base_moof+frag_discont+skip_trailer"
FORMS = {
    "mpegts": H264,
    "vob": ("-c:v", "mpeg2video", "-q:v", 2, "-bf", 2, "-r", 25, "-c:a", "mp2"),
    "flv": H264,
    "matroska": (*H264, "-live", 1),
    "mp4": (*H264, "-use_editlist", 0, "-avoid_negative_ts", "disabled", "-movflags", FRAGMENTS),
}
# Each piece's first timestamp.
STARTS = {
    "unbroken": (0, 4, 8),
    "restarts": (0, 0, 0),
    "jumps": (0, 7200, 50_000),
    "jumps and returns": (0, 7200, 8),
    "restarts far below its start": (5000, 0, 2),
    "steps back": (20, 23, 26.5),
    "wraps": (WRAP - 7, WRAP - 3, WRAP + 1),
    "wraps and restarts": (WRAP - 3, 600, 600),
    "passes where FFmpeg expects a wrap": (100, 38, 42),
}
CASES = [("mpegts", name) for name in STARTS]
CASES += [("vob", name) for name in ("restarts", "jumps", "wraps and restarts")]
CASES += [(form, name) for form in ("flv", "mp4") for name in STARTS if "wrap" not in name]


def piece(folder, number, start, form, sound=True, options=()):
    """Its frames show their true time, and it beeps one second in."""
    times = (1000 * PIECE * number + time for time in steady(PIECE, FPS))
    (folder / "rgb").write_bytes(b"".join(picture_of(time).tobytes() for time in times))
    ffmpeg(
        *("-f", "rawvideo", "-pix_fmt", "rgb24", "-s", "128x64", "-r", FPS, "-i", folder / "rgb"),
        *("-f", "lavfi", "-i", f"aevalsrc='sin(3000*t)*between(t,1,1.2)':d={PIECE}") * sound,
        *(*FORMS[form], "-pix_fmt", "yuv420p", "-g", FPS, "-output_ts_offset", start + 1),
        *(*options, "-f", form, folder / "piece"),
    )
    data = (folder / "piece").read_bytes()
    header = {"flv": 13, "mp4": data.find(b"moof") - 4}.get(form, 0)  # a stream has only one
    return data[header:] if number else data


def joined(folder, form, starts, silent=()):
    pieces = (piece(folder, n, start, form, n not in silent) for n, start in enumerate(starts))
    (folder / "stream").write_bytes(b"".join(pieces))
    return Location.of(folder / "stream")


def sampled(file, **settings):
    with open_video(file) as video:
        frames = sample_frames(file, video, SamplingSettings(**settings))
        return [(time, time_shown(image)) for time, image in frames], video.end, video.damage


def beeps(file):
    loud = [
        sound.start + np.flatnonzero(np.abs(np.frombuffer(sound[1], np.int16)) > 9000) / SPEECH_RATE
        for sound in stretches(file, 1)
    ]
    times = np.concatenate(loud)
    return list(times[np.diff(times, prepend=-9) > 0.5])


def assert_plays_through(file, seconds=12, heard=(1, 5, 9), **settings):
    frames, end, damage = sampled(file, **settings)
    assert (end, damage) == (pytest.approx(seconds, abs=0.15), None)
    assert [int(time) for time, _ in frames][:seconds] == list(range(seconds))
    assert all(time == pytest.approx(shown, abs=0.15) for time, shown in frames)
    assert beeps(file) == pytest.approx(heard, abs=0.15)


@pytest.fixture(scope="module", params=CASES, ids="-".join)
def stream(request, tmp_path_factory):
    form, name = request.param
    return joined(tmp_path_factory.mktemp("clock"), form, STARTS[name])


@pytest.mark.parametrize("sampling", ["cheapest", "exact"])
def test_frames_duration_and_sound_share_the_mended_clock(stream, sampling):
    assert_plays_through(stream, sampling=sampling)


def test_the_copy_for_browsers_has_the_mended_clock(stream, tmp_path):
    assert_plays_through(playable_copy(stream, Location.of(tmp_path)))


@pytest.mark.parametrize("form", ["mpegts", "flv", "mp4"])
@pytest.mark.parametrize("name", ["restarts", "jumps"])
def test_a_clip_is_cut_by_the_mended_clock(tmp_path, form, name):
    clip = tmp_path / "clip.mp4"
    rewrite(joined(tmp_path, form, STARTS[name]), str(clip), ".mp4", span=(6.5, 10.5))
    frames, _, _ = sampled(Location.of(clip))
    assert [shown for _, shown in frames] == [6, 7, 8, 9, 10]
    assert beeps(Location.of(clip)) == pytest.approx([3], abs=0.15)


@pytest.mark.parametrize("starts", [(0, 0, 0), (0, 7200, 7204), (20, 0, 22), (0, 7200, 0)])
def test_sound_that_misses_a_break_comes_back_in_step(tmp_path, starts):
    assert_plays_through(joined(tmp_path, "flv", starts, silent=[1]), heard=(1, 9))


# Any step back is a break, and so is a step forward of over ten seconds.
STEPS = st.one_of(st.just(0), st.integers(-9000, -1), st.integers(11, 9000))


@settings(max_examples=8)
@given(st.sampled_from(["mpegts", "flv", "mp4"]), STEPS, STEPS)
def test_any_two_breaks_are_mended(tmp_path_factory, form, first, second):
    starts = 20_000 + np.cumsum([0, PIECE + first, PIECE + second])
    assert_plays_through(joined(tmp_path_factory.mktemp("clock"), form, starts))


def test_a_stream_may_change_its_ids_at_a_break(tmp_path):
    ids = [("-mpegts_start_pid", pid) for pid in (256, 512, 256)]
    pieces = (piece(tmp_path, n, 0, "mpegts", options=pids) for n, pids in enumerate(ids))
    (tmp_path / "advert.ts").write_bytes(b"".join(pieces))
    assert_plays_through(Location.of(tmp_path / "advert.ts"))


def test_a_jump_past_the_limit_of_length_is_not_length(tmp_path):
    assert_plays_through(joined(tmp_path, "flv", (0, 900_000, 900_004)))


def test_a_gap_of_a_few_seconds_is_lost_time_and_stays(tmp_path):
    file = joined(tmp_path, "mpegts", (0, 10))
    assert [int(time) for time, _ in sampled(file)[0]] == [0, 1, 2, 3, 10, 11, 12, 13]
    assert beeps(file) == pytest.approx([1, 11], abs=0.15)


def test_one_stray_timestamp_moves_nothing_else(tmp_path):
    data = bytearray(piece(tmp_path, 0, 0, "flv"))
    with av.open(str(tmp_path / "piece")) as container:
        stray = [packet.pos for packet in container.demux(video=0)][15]
    data[stray + 4] = 0x70  # the high byte of the tag's time
    (tmp_path / "stray.flv").write_bytes(data)
    assert_plays_through(Location.of(tmp_path / "stray.flv"), 4, heard=[1])


@pytest.mark.parametrize("codec", ["h264", "h264-open", "vp9"])
def test_a_long_freeze_in_a_variable_rate_file_stays(tmp_path, codec):
    times = [*steady(2), *(30_000 + time for time in steady(2))]
    frames, _, damage = sampled(Location.of(write_video(tmp_path / "freeze", times, codec)))
    assert ([int(time) for time, _ in frames], damage) == ([0, 1, 30, 31], None)
    assert all(time == pytest.approx(shown) for time, shown in frames)


def test_a_frozen_picture_in_a_stream_stays_while_the_sound_goes_on(tmp_path):
    picture = write_video(tmp_path / "freeze", [*steady(2), *(30_000 + t for t in steady(2))])
    inputs = ("-i", picture, "-f", "lavfi", "-i", "sine=d=32", "-max_interleave_delta", 0)
    ffmpeg(*inputs, "-c:v", "copy", "-c:a", "aac", tmp_path / "freeze.ts")
    frames, _, _ = sampled(Location.of(tmp_path / "freeze.ts"))
    assert all(time == pytest.approx(shown, abs=0.05) for time, shown in frames)
    assert frames[-1][1] >= 31


def test_a_break_that_cannot_be_mended_is_named(tmp_path):
    _, _, damage = sampled(joined(tmp_path, "matroska", (0, 0)))
    assert "its clock goes back from 4.0 s to 0.0 s" in damage


@pytest.mark.parametrize("suffix", [".mkv", ".mp4"])
def test_a_jump_that_was_copied_into_an_indexed_file_is_named(tmp_path, suffix):
    copy = tmp_path / f"copy{suffix}"
    ffmpeg("-copyts", "-i", joined(tmp_path, "flv", (0, 7200)).path, "-c", "copy", copy)
    assert re.match(r"nothing is recorded from [34]\.\d s to 7\d+", sampled(Location.of(copy))[2])


def test_a_subtitle_track_moves_with_the_picture(tmp_path):
    pieces = []
    for number, words in enumerate(["First half.", "Second half."]):
        subtitles = write_srt(tmp_path / "piece.srt", [(1, 3, words)])
        inputs = ("-i", write_video(tmp_path / "plain", steady(PIECE)), "-i", subtitles)
        ffmpeg(*inputs, "-c:v", "copy", "-c:s", "text", "-f", "flv", tmp_path / "piece")
        pieces.append((tmp_path / "piece").read_bytes()[13 if number else 0 :])
    (tmp_path / "both.flv").write_bytes(b"".join(pieces))
    *_, lines = track_lines(Location.of(tmp_path / "both.flv"), "en")
    assert [line.text for line in lines] == ["First half.", "Second half."]
    assert [line.start for line in lines] == pytest.approx([1, 5], abs=0.15)


@pytest.mark.parametrize("name", ["restarts", "jumps"])
def test_subtitles_beside_a_broken_stream_fit_its_frames(tmp_path, name):
    joined(tmp_path, "mpegts", STARTS[name]).copy_to(Location.of(tmp_path / "game.ts"))
    write_srt(tmp_path / "game.srt", [(1, 3, "It starts."), (9, 11, "It ends.")])
    (source,) = discover(tmp_path / "game.ts").sources
    recording = Recording(source, SamplingSettings())
    lines, frames = recording.lines("en"), list(recording.frames())
    seen = [[int(time_shown(f.image)) for f in frames if a <= f.time < b] for a, b, _ in lines]
    assert seen == [[1, 2], [9, 10]]
    assert (recording.duration, recording.damage) == (pytest.approx(12, abs=0.15), None)


def test_decord_names_the_break(tmp_path):
    pytest.importorskip("decord")
    with pytest.raises(SourceError, match=r"restarts or jumps at [34]\.\d s.*--decoder pyav"):
        sampled(joined(tmp_path, "mpegts", (0, 0)), decoder="decord")
