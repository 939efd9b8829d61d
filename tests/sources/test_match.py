import csv
import json
import random
import re
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lpc.errors import SourceError
from lpc.files.location import Location
from lpc.files.text import parse_seconds
from lpc.games.windows import cut_windows
from lpc.outputs.commentary import to_srt
from lpc.records import Comment, Entity, Event, Line, Match, Timing
from lpc.sources.alignment import align
from lpc.sources.discovery import discover
from lpc.sources.match import estimate_timing, load_match
from lpc.sources.subtitles import read_lines
from tests.footage import ffmpeg, steady, write_srt, write_video
from tests.logs import details, kill, save, timeline
from tests.support import touch

PLAYERS = ["Fàbregas", "Long", "Azpilicueta", "Payet", "Noble", "Kouyaté", "Oscar", "Terry"]
HEARD = {"Fàbregas": "Fabregas", "Azpilicueta": "Aspilicueta", "Kouyaté": "Kuyate"}


def game(seed):
    chance = random.Random(seed)
    clocks = sorted(round(chance.uniform(0, 1800), 3) for _ in range(300))
    events = [Event(clock, "touch", chance.choice(PLAYERS)) for clock in clocks]
    return Match("generic", [], [Entity(name, name) for name in PLAYERS], events, 1800)


def commentary(match, offset_at):
    """Two events in three are called, a moment early or late, among idle talk of players."""
    chance, lines = random.Random(0), []
    for event in match.events:
        called = event.actor if chance.random() < 0.66 else chance.choice(PLAYERS)
        start = event.clock + offset_at(event.clock) + chance.uniform(-1, 1)
        lines.append(Line(start, start + 1, f"{HEARD.get(called, called)} goes long"))
    return sorted(lines)


@settings(max_examples=15)
@given(st.integers(0, 999), st.integers(-300, 5000))
def test_the_offset_is_found_and_another_games_commentary_is_refused(seed, offset):
    match = game(seed)
    timing = estimate_timing(match, commentary(match, lambda _: offset))
    assert abs(timing.offset - offset) <= 2 and not timing.pieces
    with pytest.raises(SourceError, match="cannot be aligned"):
        estimate_timing(match, commentary(game(seed + 1), lambda _: offset))


def test_a_pause_gives_each_part_its_own_offset():
    match = game(0)
    lines = commentary(match, lambda clock: 40 if clock < 900 else 340)
    timing = estimate_timing(match, lines)
    assert [timing.recorded(clock) for clock in (800, 1000)] == pytest.approx([840, 1340], abs=2)
    assert timing.clock(1100) is None


def test_commentary_that_fits_twice_is_refused():
    match = game(0)
    twice = commentary(match, lambda _: 0) + commentary(match, lambda _: 4000)
    with pytest.raises(SourceError, match="cannot be aligned"):
        estimate_timing(match, twice)


@settings(max_examples=20)
@given(st.integers(0, 99), st.integers(-50, 500), st.floats(5, 500))
def test_windows_hold_each_event_and_each_line_once(seed, offset, seconds):
    match = replace(game(seed), timing=Timing(offset))
    lines = [
        Line(e.clock + offset, e.clock + offset + 1, str(n)) for n, e in enumerate(match.events)
    ]
    windows = cut_windows(match, lines, seconds)
    assert [event for window in windows for event in window.events] == match.events
    assert [line.text for w in windows for line in w.lines or []] == [line.text for line in lines]
    assert all(w.start <= event.clock < w.end for w in windows for event in w.events)


def test_the_manifests_offset_is_trusted_and_its_log_knows_its_video(tmp_path):
    save(tmp_path, timeline=timeline([kill(10, 1, 6)]), match=details())
    touch(tmp_path, "talk.srt", text="1\n00:01:33,000 --> 00:01:35,000\nWow.\n")
    touch(
        tmp_path,
        "manifest.csv",
        text="Events;Video;Subtitles;Offset\ntimeline.json;a.mp4;talk.srt;1:23,5",
    )
    video, log = discover(tmp_path).sources
    assert (log.video, log.name, log.details) == (
        video.path,
        "timeline.json",
        f"{tmp_path}/match.json",
    )
    match, lines = load_match(log)
    assert cut_windows(match, lines, 60)[0].lines == [Line(9.5, 11.5, "Wow.")]


def commentated_starts(command, folder, *flags):
    assert command("commentate", folder / "game.json", folder / "out", *flags)[0] == 0
    rows = (folder / "out/game.jsonl").read_text().splitlines()
    return [json.loads(row)["start"] for row in rows]


@pytest.fixture
def logged(tmp_path):
    """A log, and a video's worth of words in which its play starts at 90 s."""
    match = game(0)
    save(tmp_path, game=[{"time": e.clock, "type": e.type, "actor": e.actor} for e in match.events])
    return write_srt(tmp_path / "other/words.srt", commentary(match, lambda _: 90))


def test_commentate_aligns_a_log_with_its_videos_subtitle_track(tmp_path, command, logged):
    unaligned = commentated_starts(command, tmp_path)
    picture = write_video(tmp_path / "other/picture", steady(unaligned[-1] + 100, fps=1))
    ffmpeg("-i", picture, "-i", logged, "-c:v", "copy", "-c:s", "mov_text", tmp_path / "game.mp4")
    aligned = commentated_starts(command, tmp_path)
    assert aligned and aligned == pytest.approx([start + 90 for start in unaligned], abs=2)


@pytest.mark.usefixtures("logged")
def test_a_video_with_no_words_needs_an_offset_and_a_bad_one_costs_no_lines(tmp_path, command):
    unaligned = commentated_starts(command, tmp_path)
    write_video(tmp_path / "game", steady(1))
    status, out, _ = command("commentate", tmp_path, tmp_path / "asked")
    assert status == 1 and "it needs an offset" in out and "--offset" in out
    assert not list(tmp_path.glob("asked/*"))
    touch(tmp_path, "game.mp4")
    assert commentated_starts(command, tmp_path, "--offset", 0) == unaligned


@pytest.mark.parametrize("typed", ["1,234", "soon", "1:2:3:4", "nan"])
def test_a_doubtful_time_is_refused(typed):
    with pytest.raises(ValueError, match=typed):
        parse_seconds(typed)


def test_real_football_offsets(real_data):
    with open(real_data / "football/lags.csv") as file:
        lags = {(r["match_id"], int(r["half"])): int(r["peak_lag_s"]) for r in csv.DictReader(file)}
    sources = discover(real_data / "football").sources
    offsets = {(s.name.split("/")[0], s.period): load_match(s)[0].timing.offset for s in sources}
    assert offsets == pytest.approx(lags, abs=5)
    # Three halves on is another match, often of the same team. One on may be the other half.
    for source, other in [*zip(sources[::5], sources[3::5], strict=True), sources[:2]]:
        with pytest.raises(SourceError, match="its subtitles"):
            load_match(replace(source, subtitles=other.subtitles))


def misheard(line, chance):
    """Drops a letter from some of the longer names, as a captioner might."""

    def spoil(name):
        place = chance.randrange(1, len(name[0]))
        return name[0][:place] + name[0][place + 1 :] if chance.random() < 0.5 else name[0]

    return line._replace(text=re.sub(r"\b[A-Z]\w{5,}", spoil, line.text))


def test_each_game_of_a_real_broadcast_is_aligned_to_its_own_stretch(real_data, tmp_path):
    """Two matches on one clock, with talk before each, breaks at half time, and a pause."""
    with open(real_data / "football/lags.csv") as file:
        lags = {(r["match_id"], int(r["half"])): int(r["peak_lag_s"]) for r in csv.DictReader(file)}
    sources = discover(real_data / "football").sources
    halves, talk = sources[:4], read_lines(Location(sources[-1].subtitles))
    pause_at, pause, chance = 1500, 400, random.Random(0)
    broadcast, starts, now = [], [], 0
    for number, (half, gap) in enumerate(zip(halves, (600, 900, 1300, 840), strict=True)):
        broadcast += [Line(now + a, now + b, text) for a, b, text in talk if b < gap - 30]
        starts.append(now := now + gap)
        for start, end, text in read_lines(Location(half.subtitles)):
            shift = now + pause * (number == 2 and start >= pause_at)
            broadcast.append(misheard(Line(start + shift, end + shift, text), chance))
        now = broadcast[-1].end
    subtitles = tmp_path / "broadcast.srt"
    subtitles.write_text(to_srt([Comment(*line) for line in broadcast]))

    for number, (half, start) in enumerate(zip(halves, starts, strict=True)):
        alone = load_match(replace(half, subtitles=str(subtitles)))[0]
        whole = load_match(replace(half, subtitles=str(subtitles), period=None))[0]
        kick_off = [0, *whole.restarts][half.period - 1]
        for clock in (5, 600, 1400, 1600, 2600):
            lag = lags[half.name.split("/")[0], half.period]
            true = start + clock + lag + pause * (number == 2 and clock >= pause_at)
            assert alone.timing.recorded(clock) == pytest.approx(true, abs=5), (number, clock)
            assert whole.timing.recorded(kick_off + clock) == pytest.approx(true, abs=5)


@settings(max_examples=15)
@given(st.integers(0, 99), st.integers(0, 5000), st.integers(30, 900))
def test_any_offset_and_pause_are_found(seed, offset, pause):
    chance = random.Random(seed)
    happened = {name: sorted(chance.uniform(0, 1800) for _ in range(20)) for name in "abcdefghij"}
    spoken = {
        name: [t + offset + pause * (t > 900) + chance.uniform(-1, 1) for t in times]
        for name, times in happened.items()
    }
    found = align(spoken, happened)
    timing = Timing(found.offset, found.pieces)
    assert found.is_clear and timing.recorded(500) == pytest.approx(500 + offset, abs=2)
    assert timing.recorded(1300) == pytest.approx(1300 + offset + pause, abs=2)
