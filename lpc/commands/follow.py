"""`lpc commentate --follow`: casts a game while it is played."""

import math
import re
import sys
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import count

from lpc.commands.commentated import Commentated
from lpc.commands.commentating import Commentate, Commission
from lpc.commands.companions import Companions
from lpc.commentary.answers import Answers
from lpc.commentary.chapters import chapters_of
from lpc.commentary.stream import stream_comments
from lpc.commentary.timeline import Timeline
from lpc.errors import UsageError
from lpc.execution.capacity import CORES
from lpc.files.location import Location, PathLike
from lpc.outputs.commentary import GrowingCommentary, output_files
from lpc.outputs.summary import Problem
from lpc.progress import note
from lpc.records import Comment, Event, Source, Timing
from lpc.sources.file_names import stem
from lpc.sources.live.feed import Feed
from lpc.sources.live.generic import GenericFeed, file_reader, pipe_reader
from lpc.sources.names import read_names, renamed

STANDARD_INPUT = "-"


def is_url(source: PathLike) -> bool:
    return str(source).lower().startswith(("http://", "https://"))


def follow_game(
    source: PathLike,
    folder: Location,
    commission: Commission,
    companions: Companions,
    certificate: PathLike | None,
    on_line: Callable[[Comment], None] | None,
) -> Commentated:
    """Ends with the game or at Ctrl-C, and keeps what was said either way."""
    settings = commission.settings
    _refuse_what_needs_a_whole_game(folder, commission, companions)
    table, offset = read_names(settings.names), sum(companions.offsets)
    feed, name = _feed(source, folder, certificate, settings.follow_timeout)
    is_file = not is_url(source) and str(source) != STANDARD_INPUT
    log = Source("events", Location.of(source).uri if is_file else str(source), name)
    writer = Commentate(commission, CORES).writer_for(log)
    if "events" not in writer.kinds:
        raise UsageError(f"{commission.trained} commentates pictures, and --follow reads a log")
    answers, pending = Answers(), deque[Comment]()
    files = GrowingCommentary(folder, name, commission.subject_for(log)._replace(content=None))

    def say_until(clock: float) -> None:
        while pending and pending[0].start - offset <= clock:
            files.append(line := pending.popleft())
            if on_line:
                on_line(line)

    def entries() -> Iterator[Event | float]:
        with suppress(KeyboardInterrupt):
            for entry in feed.entries():
                yield entry
                say_until(feed.clock)

    timeline = Timeline.growing(feed.open(), entries(), feed.with_roster, is_live=True)
    timeline.rename(lambda match: replace(renamed(match, table), timing=Timing(offset)))
    try:
        with suppress(KeyboardInterrupt):
            for line in stream_comments(writer, timeline, settings, answers):
                pending.append(line)
                say_until(feed.clock)
        say_until(math.inf)
    finally:
        end = files.comments[-1].end if files.comments else 0
        files.finish(chapters_of(timeline.log, end))
    problems = [Problem(log.path, feed.problem, partial=True)] if feed.problem else []
    if not timeline.log.events:
        return Commentated(folder.uri, {}, [Problem(log.path, feed.problem or "it has no events")])
    return Commentated(folder.uri, {name: len(files.comments)}, problems, usage=answers.usage)


def _refuse_what_needs_a_whole_game(
    folder: Location, commission: Commission, companions: Companions
) -> None:
    flags = {
        "--voice": commission.settings.voice,
        "--dry-run": commission.is_dry_run,
        "--video": companions.video,
        "--details": companions.details,
        "--period": companions.period,
        "a second --offset": companions.offsets[1:],
    }
    if flag := next((flag for flag, is_given in flags.items() if is_given), None):
        remedy = "; `lpc voice` speaks the subtitles afterwards" * (flag == "--voice")
        raise UsageError(f"--follow does not go with {flag}{remedy}")
    if not folder.is_local:
        raise UsageError("--follow appends to its files, so OUT must be a local folder")
    folder.require_writable()


def _feed(
    source: PathLike, folder: Location, certificate: PathLike | None, patience: float | None
) -> tuple[Feed, str]:
    """With the stem of its files. A game that has no log file never replaces an earlier one."""
    names = ("live" if n == 1 else f"live-{n}" for n in count(1))
    unused = next(n for n in names if not any(map(Location.exists, output_files(folder, n, True))))
    if is_url(source):
        from lpc.sources.live.client import ClientFeed  # here, since httpx2 is slow to import

        return ClientFeed(str(source), certificate, patience), unused
    if certificate:
        raise UsageError("--certificate is for the URL of a Live Client")
    if str(source) == STANDARD_INPUT:
        return GenericFeed(pipe_reader(sys.stdin.fileno()), patience), unused
    if re.match(r"[\w.-]+:\d+(?:/|$)", str(source)):
        raise UsageError(f"for a Live Client, give the whole URL: https://{source}")
    file = Location.of(source)
    if not file.is_local or file.is_folder() or not file.parent.is_folder():
        raise UsageError(f"--follow takes a local log file, - or a URL, and {file} is none of them")
    if file in output_files(folder, stem(file)):
        raise UsageError(f"the cast would be written over {file}; choose another folder")
    if not file.exists():
        note(f"Waiting for {file}, which does not exist yet.")
    return GenericFeed(file_reader(file.path), patience), stem(file)
