"""A frame model's cues to speak: when the scene has changed, and a line fits it."""

from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from lpc.analysis.pacing import Cue, Offer, schedule, speaking_seconds
from lpc.analysis.retrieval import unit
from lpc.models.frames.bank import Bank
from lpc.records import Comment
from lpc.settings import CommentateSettings
from lpc.storage.tables import Vectors

# A line is chosen for what is on screen while it is spoken, not for one frame.
LOOK_AHEAD_SECONDS = 2.5
# The cosine between two moments' queries above which they are one scene.
SAME_SCENE = 0.75
CANDIDATES = 24


@dataclass(frozen=True)
class View:
    """A source, as a model has seen it."""

    times: list[float]
    end: float
    queries: Vectors  # for each frame. Its dot product with a line's vector says how well they fit.
    bank: Bank
    least_fit: float
    # The queries of some frames, given the vector of the line that was said last.
    after: Callable[[slice, Vectors], Vectors] | None = None
    look_ahead: float = LOOK_AHEAD_SECONDS


Wording = Callable[[int, Iterator[Offer], Sequence[Comment]], Iterator[Offer]]


def speak(view: View, settings: CommentateSettings, reword: Wording | None = None) -> list[Comment]:
    """`reword` takes a frame's place, the lines that fit it, and the latest comments."""
    times, bank = view.times, view.bank
    ahead = [slice(n, bisect_left(times, at + view.look_ahead)) for n, at in enumerate(times)]
    scenes = np.stack([view.queries[frames].mean(0) for frames in ahead])
    candidates = bank.best(scenes, CANDIDATES)
    least_fit = view.least_fit * (
        1 + (CommentateSettings().talkativeness - settings.talkativeness) / 2
    )
    offered: dict[str, int] = {}

    def fitting(place: int, said: Sequence[Comment]) -> Iterator[Offer]:
        frames, lines = ahead[place], candidates[place]
        queries = view.queries[frames]
        if view.after and said and said[-1].text in offered:
            queries = view.after(frames, bank.vectors[offered[said[-1].text]])
        scores = bank.scores(lines, queries)
        for rank in np.argsort(-scores.mean(1), kind="stable"):
            # It must fit as it starts, too, or it would come before its scene.
            if min(scores[rank].mean(), scores[rank, 0]) >= least_fit:
                seen = zip(times[frames], scores[rank].tolist(), strict=True)
                offered[text := bank.texts[lines[rank]]] = lines[rank]
                yield text, [{"time": at, "score": round(score, 4)} for at, score in seen]

    def offers(place: int, now: float, said: Sequence[Comment]) -> Iterator[Offer]:
        last = bisect_left(times, said[-1].evidence[0]["time"]) if said else None
        if last is None or unit(scenes[last]) @ unit(scenes[place]) < SAME_SCENE:
            lines = fitting(place, said)
            for text, evidence in reword(place, lines, said) if reword else lines:
                if now + speaking_seconds(text, settings) <= view.end:
                    yield text, evidence

    cues = (Cue(time, 0, partial(offers, place)) for place, time in enumerate(times))
    return [comment for _, comment in schedule(cues, settings)]
