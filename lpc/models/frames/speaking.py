"""Turns a prediction for each frame into lines that do not overlap and can be spoken in time."""

from bisect import bisect_left

import numpy as np

from lpc.analysis.pacing import BREATH_SECONDS, speaking_seconds
from lpc.analysis.retrieval import nearest, unit
from lpc.models.frames.bank import Bank
from lpc.records import Comment
from lpc.settings import CommentateSettings
from lpc.storage.tables import Vectors

# A line is chosen for what is on screen while it is spoken, not for one frame.
LOOK_AHEAD_SECONDS = 2.5
REPEAT_AFTER_SECONDS = 300
# When the best lines have all just been said, silence beats a poor one.
CANDIDATES = 10


def choose_lines(
    times: list[float], predicted: Vectors, bank: Bank, end: float, settings: CommentateSettings
) -> list[Comment]:
    predicted = unit(predicted)
    comments: list[Comment] = []
    said_at: dict[int, float] = {}
    for index, time in enumerate(times):
        start = round(time, 3)
        if comments and start < comments[-1].end + BREATH_SECONDS:
            continue
        window = slice(index, bisect_left(times, time + LOOK_AHEAD_SECONDS))
        scores = bank.vectors @ unit(predicted[window].mean(0))
        for line in nearest(scores, CANDIDATES).tolist():
            stop = round(start + speaking_seconds(bank.texts[line], settings), 3)
            if stop <= end and start - said_at.get(line, -np.inf) >= REPEAT_AFTER_SECONDS:
                seen = zip(times[window], predicted[window] @ bank.vectors[line], strict=True)
                evidence = [{"time": at, "score": round(float(score), 4)} for at, score in seen]
                comments.append(Comment(start, stop, bank.texts[line], evidence))
                said_at[line] = start
                break
    return comments
