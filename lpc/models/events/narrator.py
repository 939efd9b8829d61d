"""The narrator: commentary from a log alone, by each game's own rules. It needs no training."""

from lpc.analysis.pacing import schedule
from lpc.games import game_named
from lpc.games.narration import cues_of
from lpc.models.base import Commentator
from lpc.models.events.written import by_window
from lpc.progress import Update
from lpc.records import Comment, Commentary, Evaluation, Match, Source, SourceRow, Window
from lpc.settings import CommentateSettings, Settings
from lpc.sources.match import load_match
from lpc.storage.dataset import Dataset


class NarratorSettings(Settings):
    stage = "train"


class Narrator(Commentator):
    Settings = NarratorSettings
    kinds = ("events",)
    needs = "event logs"

    def commentate(self, source: Source, settings: CommentateSettings) -> Commentary:
        match, _ = load_match(source, settings.data_dragon, language=settings.language)
        return Commentary(narration(match, settings))

    def evaluate(self, dataset: Dataset, sources: list[SourceRow], update: Update) -> Evaluation:
        from lpc.models.events.scoring import evaluate

        return evaluate(dataset, sources, None, update)


def narration(match: Match, settings: CommentateSettings) -> list[Comment]:
    cues = cues_of(game_named(match.game).beats(match), match)
    return [comment for _, comment in schedule((cue for _, cue in cues), settings)]


def window_texts(match: Match, windows: list[Window]) -> list[str]:
    """A line belongs to the window of its last event, even if it is spoken just after."""
    comments = narration(match, CommentateSettings())
    about = ((max(event["clock"] for event in own.evidence), own) for own in comments)
    return [" ".join(comment.text for comment in own) for own in by_window(about, windows)]
