"""The path that all commentary takes: timeline, moments, writer, guard, pacing."""

from collections.abc import Iterator

from lpc.commentary.answers import Answers
from lpc.commentary.pacing import schedule
from lpc.commentary.selection import Selector
from lpc.commentary.timeline import Timeline
from lpc.commentary.writer import Context, Writer
from lpc.records import Comment
from lpc.settings import CommentateSettings


def stream_comments(
    writer: Writer, timeline: Timeline, settings: CommentateSettings, answers: Answers | None = None
) -> Iterator[Comment]:
    """Reads no more of the timeline than it needs for the next comment."""
    context = Context(timeline, settings, answers or Answers())
    selector = Selector(writer, context)
    opportunities = (
        selector.select(moments, writer.write(moments.items, context) if moments.items else [])
        for moments in writer.find_moments(timeline)
    )
    yield from schedule(opportunities, context)
    context.answers.require_mostly_sound()
