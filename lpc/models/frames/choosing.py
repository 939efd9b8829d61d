"""Chooses the known lines that fit a moment's frames, if its scene is a new one."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from lpc.commentary.moments import ESSENTIAL, FrameMoment
from lpc.commentary.writer import Candidate, Context
from lpc.models.frames.bank import Bank
from lpc.settings import CommentateSettings
from lpc.vectors import Vectors, unit

# The cosine between two moments' queries above which they are one scene.
SAME_SCENE = 0.75
CANDIDATES = 24


@dataclass(frozen=True)
class View:
    """Some frames in a row, as a model has seen them."""

    queries: Vectors  # for each frame. Its dot product with a line's vector says how well they fit.
    bank: Bank
    least_fit: float
    # The queries of some frames, given the vector of the line that was said last.
    after: Callable[[slice, Vectors], Vectors] | None = None


@dataclass
class SceneMemory:
    """What a frame model carries from one batch of moments to the next."""

    game: str | None = None
    vectors: list[Vectors] = field(default_factory=list)  # of the last clip's frames
    scenes: dict[float, Vectors] = field(default_factory=dict)  # by time, where lines were offered
    offered: dict[str, int] = field(default_factory=dict)  # each line's place in the bank


def fitting_lines(
    view: View, moments: list[FrameMoment], context: Context
) -> list[Iterator[Candidate]]:
    memory, bank = context.keep(SceneMemory), view.bank
    scenes = np.stack([view.queries[moment.span].mean(0) for moment in moments])
    reticence = CommentateSettings().talkativeness - context.settings.talkativeness
    least_fit = view.least_fit * (1 + reticence / 2)

    def fitting(
        moment: FrameMoment, scene: Vectors, lines: NDArray[np.int64]
    ) -> Iterator[Candidate]:
        queries, last = view.queries[moment.span], context.said[-1] if context.said else None
        if last is None:
            memory.scenes = {}
        else:
            last_scene = memory.scenes[last_time := last.evidence[0]["time"]]
            if unit(last_scene) @ unit(scene) >= SAME_SCENE:
                return
            memory.scenes = {last_time: last_scene}
            if view.after and last.text in memory.offered:
                queries = view.after(moment.span, bank.vectors[memory.offered[last.text]])
        memory.scenes[moment.time] = scene
        scores = bank.scores(lines, queries)
        for rank in np.argsort(-scores.mean(1), kind="stable"):
            # It must fit as it starts, too, or it would come before its scene.
            fit = min(scores[rank].mean(), scores[rank, 0])
            if fit >= least_fit or moment.patience == ESSENTIAL:
                memory.offered[text := bank.texts[lines[rank]]] = lines[rank]
                scored = zip(moment.frames, scores[rank].tolist(), strict=True)
                yield Candidate(text, [{"time": f.time, "score": round(s, 4)} for f, s in scored])

    return list(map(fitting, moments, scenes, bank.best(scenes, CANDIDATES), strict=True))
