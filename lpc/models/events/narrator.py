"""The narrator: commentary from a log alone, by each game's own rules. It needs no training."""

from bisect import bisect_right

from lpc.analysis.pacing import schedule
from lpc.games import game_named
from lpc.games.narration import cues_of
from lpc.models.base import Commentator
from lpc.models.events.written import Written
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
        match, _ = load_match(source, settings.data_dragon)
        return Commentary(narration(match, settings))

    def evaluate(self, dataset: Dataset, sources: list[SourceRow], update: Update) -> Evaluation:
        from lpc.models.events.scoring import evaluate

        return evaluate(dataset, sources, lambda *given: Written(window_texts(*given)), update)


def narration(match: Match, settings: CommentateSettings) -> list[Comment]:
    cues = cues_of(game_named(match.game).beats(match), match)
    return [comment for _, comment in schedule((cue for _, cue in cues), settings)]


def window_texts(match: Match, windows: list[Window]) -> list[str]:
    """A line belongs to the window of its last event, even if it is spoken just after."""
    starts = [window.start for window in windows]
    texts: list[list[str]] = [[] for _ in windows]
    for comment in narration(match, CommentateSettings()):
        clock = max(event["clock"] for event in comment.evidence)
        texts[max(0, bisect_right(starts, clock) - 1)].append(comment.text)
    return list(map(" ".join, texts))
