import math
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lpc.commentary.moments import WINDOWS_AT_ONCE, frame_moments, window_moments
from lpc.commentary.timeline import Timeline
from lpc.errors import UsageError
from lpc.games.generic.reader import generic_match
from lpc.records import Event, Frame, Piece, Timing


def ticks(*clocks):
    return generic_match([Event(clock, "tick", "Ada") for clock in clocks])


@given(st.sets(st.integers(0, 80), max_size=40), st.integers(1, 8), st.integers(0, 3))
def test_each_frame_has_one_moment_with_its_look_ahead_and_neighbours(halves, at_once, neighbours):
    frames = [Frame(half / 2, b"") for half in sorted(halves)]
    increments = list(frame_moments(Timeline(iter(frames), frames_at_once=at_once), neighbours))
    moments = [moment for increment in increments for moment in increment.items]
    assert [moment.time for moment in moments] == [frame.time for frame in frames]
    for place, moment in enumerate(moments):
        assert moment.frames == [f for f in frames if 0 <= f.time - moment.time < 2.5]
        around = frames[max(0, place - neighbours) : place + len(moment.frames) + neighbours]
        assert set(around) <= set(moment.clip.frames)
    assert increments[-1].until == math.inf


def test_a_frame_meets_the_events_that_happen_during_it():
    match = replace(ticks(1, 4, 9), timing=Timing(100))
    timeline = Timeline.growing(match, match.events)
    timeline.frames = [Frame(time, b"") for time in (0, 100, 102, 108)]
    (increment,) = frame_moments(timeline)
    assert [[e.clock for e in moment.events] for moment in increment.items] == [[], [1], [4], [9]]


@given(st.lists(st.integers(-20, 1500), min_size=1, max_size=30))
def test_windows_come_in_the_same_batches_however_the_log_arrives(clocks):
    match = ticks(*sorted(clocks))
    whole = list(window_moments(Timeline(match=match), 5))
    assert list(window_moments(Timeline.growing(match, match.events), 5)) == whole
    assert [e for batch in whole for moment in batch.items for e in moment.events] == match.events


def test_windows_are_written_before_the_log_ends_only_if_its_players_are_known():
    match = ticks(*range(0, 1000, 5))
    for with_roster, read in ((None, WINDOWS_AT_ONCE + 1), (generic_match, 200)):
        timeline = Timeline.growing(match, match.events, with_roster)
        next(window_moments(timeline, 5))
        assert len(timeline.log.events) == read


def test_a_cut_in_the_recording_holds_back_what_later_play_could_precede():
    timing = Timing(0, [Piece(0, 0), Piece(100, -60)])
    assert (timing.earliest(30), timing.earliest(70), timing.earliest(110)) == (30, 40, 50)


def test_an_event_out_of_order_is_refused():
    timeline = Timeline.growing(ticks(), [Event(5, "tick"), 9.0, Event(7, "tick")])
    with pytest.raises(UsageError, match="event at 7 s came after the log had reached 9 s"):
        list(timeline.follow())
