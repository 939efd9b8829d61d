"""Decides when each moment's lines are asked for, since every line needs those before it."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait
from itertools import batched
from threading import Event

from lpc.commentary.writer import Candidate, Context
from lpc.models.language.base import LanguageModel

# A lane's first line is written without the one before it, so lanes are not made shorter than this.
LEAST_LANE = 3

type Drafter[M] = Callable[[M, Sequence[str]], Iterable[Candidate]]  # given the lines so far


class Lanes:
    """A local model is asked only when there is time to speak, and knows all that was said.

    A server is asked ahead: the moments are cut into stretches, which are written side by side,
    each in order. There, the best candidate of each moment stands for what was said.
    """

    def __init__(self, model: LanguageModel, context: Context) -> None:
        self.model, self.context = model, context
        self.written: list[str] = []  # by the last lane of the batch before

    def write[M](self, moments: list[M], draft: Drafter[M]) -> Iterable[Iterable[Candidate]]:
        def when_due(moment: M) -> Iterator[Candidate]:
            yield from draft(moment, [comment.text for comment in self.context.said])

        return self._ahead(moments, draft) if self.model.is_remote else map(when_due, moments)

    def _ahead[M](self, moments: list[M], draft: Drafter[M]) -> list[list[Candidate]]:
        length = max(LEAST_LANE, -(-len(moments) // self.model.requests_at_once))
        stretches, stopped = list(batched(moments, length, strict=False)), Event()
        histories = [self.written, *([] for _ in stretches[1:])]

        def lane(stretch: Sequence[M], said: list[str]) -> list[list[Candidate]]:
            drafted = []
            for moment in stretch:
                if not stopped.is_set():
                    drafted.append(candidates := list(draft(moment, said)))
                    said += [candidate.text for candidate in candidates[:1]]
            return drafted

        with ThreadPoolExecutor(len(stretches)) as pool:
            try:
                lanes = [
                    pool.submit(lane, *both) for both in zip(stretches, histories, strict=True)
                ]
                wait(lanes, return_when=FIRST_EXCEPTION)
            finally:  # after a failure or Ctrl-C, nothing more is paid for
                stopped.set()
        self.written = histories[-1]
        return [candidates for finished in lanes for candidates in finished.result()]
