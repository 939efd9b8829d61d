"""Small writers, and shortcuts through the commentary path."""

from lpc.commentary.moments import window_moments
from lpc.commentary.narrator import Narrator
from lpc.commentary.stream import stream_comments
from lpc.commentary.timeline import Timeline
from lpc.commentary.writer import Candidate, Writer
from lpc.settings import CommentateSettings
from lpc.sources.timelines import open_timeline


def said(writer, timeline, **settings):
    return list(stream_comments(writer, timeline, CommentateSettings(**settings)))


def narration(match):
    return said(Narrator(), Timeline(match=match))


def said_of(model, source, **settings):
    return said(model, open_timeline(source, CommentateSettings(), model.sampling), **settings)


class Drafted(Writer):
    """Offers the given drafts, each a list of (game time, text), in the windows they fall in."""

    kinds = ("events",)

    def __init__(self, *drafts, seconds=60):
        super().__init__()
        self.drafts, self.seconds = drafts, seconds

    def find_moments(self, timeline):
        return window_moments(timeline, self.seconds)

    def write(self, moments, context):
        for moment in moments:
            yield [
                Candidate(text, clock=clock, draft=number)
                for number, draft in enumerate(self.drafts)
                for clock, text in draft
                if moment.window.start <= clock < moment.window.end
            ]
