"""The second paper's models, apart from their encoders: records in, tokens out."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial
from statistics import median_low
from typing import Any

import torch
from torch import Tensor

from lpc.commentary.writer import Spec
from lpc.games.glossary import glossary_in
from lpc.models.events import vocabulary
from lpc.models.events.base import EventModel, Lines
from lpc.models.events.decoding import decode
from lpc.models.events.seq2seq import Seq2Seq
from lpc.models.events.settings import EventSettings
from lpc.models.events.vocabulary import Situation, learn_vocabulary, transcribed
from lpc.models.network import Example
from lpc.records import Match, SourceRow, Window
from lpc.settings import CommentateSettings
from lpc.storage.dataset import Dataset
from lpc.storage.matches import read_match


class RecordModel(EventModel, Seq2Seq):
    Settings = EventSettings

    def __init__(self, settings: EventSettings, spec: Spec) -> None:
        super().__init__(settings, spec)
        self.build(spec)

    @classmethod
    def make_spec(cls, settings: Any, dataset: Dataset, train: list[SourceRow]) -> Spec:
        spec = super().make_spec(settings, dataset, train)
        glossary, lengths = glossary_in(spec), Counter[int]()

        def situations() -> Iterator[tuple[Situation, list[str | int]]]:
            for source in train:
                match, windows = read_match(dataset, source)
                lengths.update(len(line.text.split()) for w in windows for line in w.lines or [])
                yield from transcribed(match, [w for w in windows if w.lines], settings, glossary)

        spec |= learn_vocabulary(situations(), settings)
        return spec | {"line_words": median_low(lengths.elements())}

    def examples(self, dataset: Dataset, source: SourceRow, places: Sequence[int]) -> list[Example]:
        match, windows = read_match(dataset, source)
        examples = self._examples(match, [window for window in windows if window.lines])
        chosen = (examples[place] for place in places)
        return [(*inputs, targets[: self.settings.most_tokens]) for *inputs, targets in chosen]

    def _examples(self, match: Match, windows: list[Window]) -> list[Example]:
        return [
            (*self.vocabulary.inputs(situation), self.vocabulary.targets(pieces))
            for situation, pieces in transcribed(match, windows, self.settings, self.glossary)
        ]

    def forward(self, *batch: Tensor) -> tuple[Tensor, Tensor]:
        return self.token_losses(*batch).sum(), (batch[-1] != vocabulary.PAD).sum().float()

    @torch.inference_mode()
    def draft(
        self, match: Match, windows: list[Window], settings: CommentateSettings
    ) -> list[list[Lines]]:
        trained = self.settings
        line_tokens = (
            self.spec["line_words"] if trained.line_tokens is None else trained.line_tokens
        )
        # The other beams differ from the best by a word or two, so the other drafts are sampled.
        ways = [settings.decoding or trained.decoding, *["sample"] * (settings.candidates - 1)]
        changes = (
            {"decoding": way, "seed": trained.seed + n, "line_tokens": line_tokens}
            | {"temperature": settings.temperature or trained.temperature}
            for n, way in enumerate(ways)
        )
        decodings = [trained.model_copy(update=change) for change in changes]
        situations = [Situation(match, window, trained) for window in windows]
        written: list[tuple[list[int], ...]] = []
        for batch in self.batches(list(map(self.vocabulary.inputs, situations))):
            banned = self._banned(situations[len(written) : len(written) + len(batch[0])])
            step = partial(self.next_token, self.encode(*batch))
            written += zip(*(decode(step, banned, each) for each in decodings), strict=True)
        return [
            [self.vocabulary.lines(ids, situation) for ids in drafts]
            for drafts, situation in zip(written, situations, strict=True)
        ]

    def _banned(self, situations: list[Situation]) -> Tensor:
        banned = torch.zeros(len(situations), self.vocabulary.words, dtype=torch.bool)
        banned[:, : vocabulary.FIRST_WORD] = True
        banned[:, vocabulary.END] = False
        banned[:, vocabulary.UNKNOWN] = self.settings.subwords
        banned[:, vocabulary.FIRST_TIME : vocabulary.FIRST_SLOT] = not self.settings.slots
        for row, situation in zip(banned, situations, strict=True):
            row[list(situation.fillers)] = False
        return banned.to(self.device)

    @torch.inference_mode()
    def negative_log_likelihood(
        self, match: Match, windows: list[Window], inputs: list[Window]
    ) -> list[float]:
        given = (
            self.vocabulary.inputs(Situation(match, window, self.settings)) for window in inputs
        )
        examples = [(*a, b[-1]) for a, b in zip(given, self._examples(match, windows), strict=True)]
        return [x for b in self.batches(examples) for x in self.token_losses(*b).sum(1).tolist()]
