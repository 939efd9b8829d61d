"""Reads a match from its log, and aligns it with its commentary."""

from collections import defaultdict
from dataclasses import replace

from lpc.errors import SourceError
from lpc.files.location import Location
from lpc.files.text import clock, parse_file
from lpc.games import game_named, game_names, recognise_whole
from lpc.games.base import LogFiles
from lpc.games.mentions import Claims
from lpc.games.resaved import parse_log
from lpc.language.names import is_cased
from lpc.limits import MATCH_SECONDS
from lpc.records import Line, Match, Piece, Source, Timing
from lpc.settings import SamplingSettings
from lpc.sources.alignment import align
from lpc.sources.subtitles import read_lines

# An edit may cut this much off the end of a period.
OVERLAP_SECONDS = 60


def load_match(
    source: Source,
    names: str | None = None,
    heard: list[Line] | None = None,
    *,
    language: str | None = None,
) -> tuple[Match, list[Line] | None]:
    """The match with its timing set, and its commentary on the recording's clock, if it has any.

    With no subtitle file, that is `heard`, or its video's text track in `language`. Unless a
    language is given, the video is not opened.
    """
    details = parse_file(Location(source.details), parse_log) if source.details else None
    match = parse_file(
        Location(source.path), lambda text: _read(LogFiles(text, details, source.period, names))
    )
    lines = read_lines(Location(source.subtitles)) if source.subtitles else heard
    if lines is None and language is not None and source.video:
        lines = _track_lines(source.video, language)
    if source.later_offsets:
        return replace(match, timing=_by_period(match, source)), lines
    if lines is None:
        return replace(match, timing=Timing(source.offset or 0.0)), None
    if match.restarts and source.offset is not None:
        raise SourceError(
            "its clock restarts each period, so one offset cannot align it with subtitles; "
            "leave the offset out, or list each period in a manifest"
        )
    timing = estimate_timing(match, lines) if source.offset is None else Timing(source.offset)
    return replace(match, timing=timing), lines


def _by_period(match: Match, source: Source) -> Timing:
    if len(source.later_offsets) > len(match.restarts):
        periods = len(match.restarts) + 1
        raise SourceError(f"it was given more offsets than it has periods, which is {periods}")
    pieces = [Piece(0, source.offset or 0)]
    for restart, start in zip(match.restarts, source.later_offsets, strict=False):
        if start < restart + pieces[-1].offset - OVERLAP_SECONDS:
            raise SourceError(f"the period at {clock(start)} would start before the last has ended")
        # The whistle that ends a period has the same game time as the next kick-off.
        pieces.append(Piece(restart + 0.005, start - restart))
    return Timing(pieces[0].offset, pieces)


def _track_lines(video: str, language: str) -> list[Line] | None:
    from lpc.sources.recording import Recording  # here, since it imports av

    try:
        return Recording(Source("video", video, video), SamplingSettings()).lines(language) or None
    except SourceError:  # as in ingest, a bad video does not fail its log
        return None


def _read(files: LogFiles) -> Match:
    found = recognise_whole(files.text)
    if found is None:
        raise SourceError(f"it is not an event log of a known game ({', '.join(game_names())})")
    game, role = found
    if role != "events":
        raise SourceError("it describes a match or a game, and is not its event log")
    try:
        match = game.read(files)
    except (KeyError, TypeError, AttributeError, ValueError, IndexError) as error:
        raise SourceError(
            f"it, or its details file, is not laid out as a {type(game).__name__} log is "
            f"({type(error).__name__}: {error})"
        ) from error
    return in_order(match)


def in_order(match: Match) -> Match:
    """With its events sorted by time. Refuses a match that is empty or too long."""
    events = sorted(match.events, key=lambda event: event.clock)
    if not events:
        raise SourceError("it has no events")
    require_short(max(match.end, -events[0].clock))
    return replace(match, events=events)


def require_short(seconds: float) -> None:
    if seconds > MATCH_SECONDS:
        raise SourceError(
            "it lasts over 48 hours; times must be seconds from the start of the game"
        )


def estimate_timing(match: Match, lines: list[Line]) -> Timing:
    claims, game = Claims(match), game_named(match.game)
    cased = is_cased(line.text for line in lines)
    spoken = defaultdict(list)
    for line in lines:
        for mention in claims.made_in(line.text, cased):
            share = mention.start / len(line.text)
            spoken[mention.name].append(line.start + share * (line.end - line.start))

    happened = defaultdict(list)
    for event in filter(game.is_anchor, match.events):
        for name in claims.true_of(event):
            happened[name].append(event.clock)

    found = align(spoken, happened, match.restarts)
    advice = "If they are of this match, give --offset, or the `offset` in a manifest"
    if found is None:
        raise SourceError(f"its subtitles name none of its players or events. {advice}")
    if not found.is_clear:
        raise SourceError(
            f"its subtitles cannot be aligned: the best offset, {found.offset:+.0f} s, has "
            "evidence "
            f"{found.evidence:.0f}, which is not clearly above chance or the next best, with "
            f"{found.rival_evidence:.0f}. {advice}"
        )
    return Timing(found.offset, found.pieces if len(found.pieces) > 1 else ())


def timing_note(timing: Timing) -> str | None:
    """Says so if the recording has pauses, cuts or stretches that fit nothing."""
    stretches = (
        (f"offset {piece.offset:+.0f} s" if piece.heard else "left unpaired")
        + f" from {max(0, piece.since):.0f} s"
        for piece in timing.pieces
    )
    return f"aligned in pieces of game time: {', '.join(stretches)}" if timing.pieces else None
