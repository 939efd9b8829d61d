"""When to speak. A timeline is cut into moments: by frames, events, windows or its story."""

import math
from bisect import bisect_left, bisect_right
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

from lpc.commentary.timeline import Timeline
from lpc.games import game_named
from lpc.games.narration import Beat, Weight
from lpc.games.windows import cut_windows
from lpc.records import Event, Frame, Window

ESSENTIAL = float(Weight.ESSENTIAL)  # as a patience: it is said, however late
REACTION_SECONDS = 0.3
# A line is chosen for what is on screen while it is spoken, not for one frame.
LOOK_AHEAD_SECONDS, STILL_SECONDS = 2.5, 0.5
WINDOWS_AT_ONCE = 64
# A window's line that cannot start within this long of its time is no longer about the play.
WINDOW_LINE_PATIENCE = 10


class Increment[T](NamedTuple):
    """The next items of a stream, and what is known about the rest of it."""

    items: list[T]
    until: float  # no item that is yet to come is earlier than this
    lasts_until: float = math.inf  # the recording is at least this long


@dataclass(frozen=True, kw_only=True)
class Moment:
    time: float  # on the recording's clock
    patience: float  # for how many seconds it stays worth speaking about
    clock: float | None = None  # the game time that it is about
    events: Sequence[Event] = ()
    frames: Sequence[Frame] = ()


@dataclass(frozen=True, kw_only=True)
class BeatMoment(Moment):
    beat: Beat
    happened_at: float  # its `time`, without the narrator's reaction


@dataclass(frozen=True, kw_only=True)
class WindowMoment(Moment):
    """A stretch of play. Its writer gives several lines, each with its game time."""

    window: Window


@dataclass(frozen=True, kw_only=True)
class EventMoment(Moment):
    """One event. Its `events` end with it, after those that led up to it."""

    event: Event


class Clip(NamedTuple):
    """The frames of some moments in a row, with their neighbours on each side."""

    frames: list[Frame]
    overlap: int  # how many of the first frames were the last of the clip before


@dataclass(frozen=True, kw_only=True)
class FrameMoment(Moment):
    clip: Clip
    span: slice  # where its frames are in the clip


@dataclass(frozen=True, kw_only=True)
class SceneMoment(Moment):
    """Its `frames` are on screen while its line is spoken. Its `events` are since the last one."""

    earlier: Frame | None = None  # the picture that the moment before was about

    @property
    def picture(self) -> Frame:
        return self.frames[len(self.frames) // 2]

    @property
    def is_alone(self) -> bool:
        """A single picture, whose line need not fit into any time."""
        return self.patience == ESSENTIAL


class BeatFinder:
    """Follows the story of a timeline's game, and puts its beats on the recording's clock."""

    def __init__(self, timeline: Timeline) -> None:
        self.timeline = timeline
        self.story = game_named(timeline.log.game).story(timeline.log)
        self.latest = -math.inf

    def advance(
        self, until: float, wanted: Callable[[Beat], bool] | None = None
    ) -> Iterator[BeatMoment]:
        match = self.timeline.log
        for beat in filter(wanted, self.story.advance(match, until)):
            # A cut in the recording must not put later play before earlier.
            self.latest = max(self.latest, match.timing.recorded(beat.time))
            if self.latest >= 0:
                yield BeatMoment(
                    time=self.latest + REACTION_SECONDS,
                    patience=beat.weight,
                    clock=max((event.clock for event in beat.evidence), default=beat.time),
                    events=beat.evidence,
                    beat=beat,
                    happened_at=self.latest,
                )


def beat_moments(timeline: Timeline) -> Iterator[Increment[BeatMoment]]:
    """A moment for each thing that the game's story has to tell."""
    beats = BeatFinder(timeline)
    for clock in timeline.follow():
        until = timeline.log.timing.earliest(clock) + REACTION_SECONDS
        yield Increment(list(beats.advance(clock)), until, timeline.duration)


def event_moments(
    timeline: Timeline, context_events: int, patience: float
) -> Iterator[Increment[EventMoment]]:
    """A moment for each event that is not routine, as soon as it arrives."""
    game, recent = game_named(timeline.log.game), deque[Event](maxlen=context_events + 1)
    done, latest = 0, -math.inf
    for clock in timeline.follow():
        match, moments = timeline.log, []
        arrived, done = match.events[done:], len(match.events)
        for event in (event for event in arrived if event.type not in game.routine):
            recent.append(event)
            latest = max(latest, match.timing.recorded(event.clock))
            moments.append(
                EventMoment(
                    time=latest + REACTION_SECONDS,
                    patience=ESSENTIAL if game.facts(event) else patience,
                    clock=event.clock,
                    events=list(recent),
                    event=event,
                )
            )
        yield Increment(moments, match.timing.earliest(clock) + REACTION_SECONDS, timeline.duration)


def window_moments(timeline: Timeline, seconds: float) -> Iterator[Increment[WindowMoment]]:
    """Windows of game time, in batches that are the same however the log arrives."""
    done, next_start = 0, -math.inf
    for clock in timeline.follow():
        match, has_ended = timeline.log, clock == math.inf
        latest = match.events[-1].clock
        # The guard must know every player, so a log with no roster is read to its end first.
        is_early = timeline.roster_may_grow or latest < next_start + WINDOWS_AT_ONCE * seconds
        if is_early and not has_ended:
            continue
        windows = cut_windows(match, None, seconds)
        while batch := windows[done : done + WINDOWS_AT_ONCE]:
            next_start = batch[0].start
            if not has_ended and (len(batch) < WINDOWS_AT_ONCE or batch[-1].end > latest):
                break
            done += len(batch)
            moments = [
                WindowMoment(
                    time=match.timing.recorded(window.start),
                    patience=WINDOW_LINE_PATIENCE,
                    clock=window.start,
                    events=window.events,
                    window=window,
                )
                for window in batch
            ]
            is_last = has_ended and done == len(windows)
            until = math.inf if is_last else match.timing.earliest(batch[-1].end)
            yield Increment(moments, until, timeline.duration)


def frame_moments(timeline: Timeline, neighbours: int = 0) -> Iterator[Increment[FrameMoment]]:
    """A moment for each frame. Its clip has `neighbours` more frames on each side."""
    look_ahead = STILL_SECONDS if timeline.is_stills else LOOK_AHEAD_SECONDS
    arriving, frames = iter(timeline.frames), list[Frame]()
    first = overlap = 0
    has_ended = False
    while not has_ended:
        new = list(islice(arriving, timeline.frames_at_once))
        has_ended, frames = len(new) < timeline.frames_at_once, frames + new
        times = [frame.time for frame in frames]
        if has_ended:
            stop, until, lasts_until = len(frames), math.inf, timeline.duration
        else:
            horizon = times[-max(1, neighbours) :][0]
            stop = bisect_right(times, horizon, key=lambda time: time + look_ahead)
            if stop <= first:
                continue
            until, lasts_until = times[stop], times[-1]
        # Whoever gives one picture alone wants a line about it, even if none fits well.
        is_alone = timeline.is_stills and has_ended and not overlap and len(frames) == 1
        clip, moments = Clip(frames, overlap), []
        for place in range(first, stop):
            start, end = times[place], times[place] + look_ahead
            span = slice(place, bisect_left(times, end))
            moments.append(
                FrameMoment(
                    time=start,
                    patience=ESSENTIAL if is_alone else 0,
                    events=timeline.events_during(start, end),
                    frames=frames[span],
                    clip=clip,
                    span=span,
                )
            )
        yield Increment(moments, until, lasts_until)
        first = min(stop, neighbours)
        frames = frames[stop - first :]
        overlap = len(frames)
