"""`frame-writer`, as a writer and as something to train."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property, partial
from typing import Any, Self

import torch
from torch import Tensor

from lpc.commentary.moments import Increment, SceneMoment
from lpc.commentary.scenes import scene_moments
from lpc.commentary.timeline import Timeline
from lpc.commentary.writer import Candidate, Context, Spec, Writer
from lpc.encoders import hub
from lpc.models.frames.bank import Bank
from lpc.models.frames.matcher import FrameMatcher
from lpc.models.frames.writer.check import PictureCheck
from lpc.models.frames.writer.drafting import Draft, instructed, tuned
from lpc.models.frames.writer.examples import ExampleFinder
from lpc.models.frames.writer.guiding import guided
from lpc.models.frames.writer.settings import FrameWriterSettings
from lpc.models.frames.writer.tuning import Tuner, examples_of
from lpc.models.language import LanguageModel
from lpc.models.language.adapter import MARK, Adapter
from lpc.models.language.lanes import Lanes
from lpc.models.language.local import LocalModel
from lpc.models.language.writers import writer_model
from lpc.models.network import Batch, Example, Network
from lpc.records import SourceRow
from lpc.settings import IMAGE_TEXT_ENCODER, CommentateSettings, SamplingSettings
from lpc.storage.dataset import Dataset
from lpc.storage.run import Run

FRAME_SIZE = 512
# Among a run's weights, if validation found its examples to be of no help to its language model.
WITHOUT_EXAMPLES = "without_examples"


class FrameWriter(Writer, Network):
    """With an empty spec, it is untrained. A run adds a matcher, and perhaps an adapter."""

    Settings = FrameWriterSettings
    kinds, needs = FrameMatcher.kinds, FrameMatcher.needs
    encoder_roles, ingest_with = FrameMatcher.encoder_roles, FrameMatcher.ingest_with
    asks_language_model = works_untrained = needs_validation = True

    def __init__(self, settings: Any = None, spec: Spec | None = None) -> None:
        super().__init__(settings, spec)
        self.matcher = FrameMatcher(self.settings, self.spec) if self.spec else None
        self.tuner: Tuner | None = None
        self.adapter: Adapter | None = None
        self.uses_examples = True
        self.models: dict[object, LanguageModel] = {}

    @classmethod
    def around(cls, other: Any) -> Self:
        writer = cls()
        writer.matcher = other
        return writer

    @classmethod
    def downloads(cls, spec: Spec, settings: CommentateSettings) -> list[hub.Pin]:
        pins = [hub.pin(IMAGE_TEXT_ENCODER), *(FrameMatcher.pretrained(spec) if spec else ())]
        if not settings.writer_url:
            named = settings.writer or cls.Settings().writer
            is_the_runs = "writer" in spec and not settings.writer
            pins.append(spec["writer"] if is_the_runs else hub.pin(hub.canonical_name(named)))
        return list({pin["name"]: pin for pin in pins}.values())

    @property
    def sampling(self) -> SamplingSettings:
        return SamplingSettings(frame_size=FRAME_SIZE)

    @cached_property
    def check(self) -> PictureCheck:
        return PictureCheck()

    def find_moments(self, timeline: Timeline) -> Iterator[Increment[SceneMoment]]:
        return scene_moments(timeline)

    def write(self, moments: list[SceneMoment], context: Context) -> Iterable[Iterable[Candidate]]:
        model = self.language_model(context.settings)
        is_tuned = isinstance(model, LocalModel) and model.adapter is not None
        is_small = not model.follows_instructions and context.settings.is_english
        drafter = tuned if is_tuned else guided if is_small else instructed
        # Validation tried the examples on the run's language model alone.
        wants_examples = not is_tuned and (self.uses_examples or bool(context.settings.writer))
        finder = ExampleFinder(self.matcher, context) if self.matcher and wants_examples else None
        draft = partial(Draft, context=context, model=model, check=self.check, find_examples=finder)
        return context.keep(Lanes, model, context).write(
            moments, lambda moment, said: drafter(draft(moment, said=said))
        )

    def language_model(self, settings: CommentateSettings) -> LanguageModel:
        if settings.writer or "writer" not in self.spec:
            return writer_model(settings, self.models)
        # An adapter has one voice and one language.
        is_plain = settings.persona or not settings.is_english
        adapter = None if is_plain else self.adapter
        key = "run", adapter and adapter.identity
        if key not in self.models:
            self.models = {key: LocalModel(self.spec["writer"], adapter)}
        return self.models[key]

    # What follows is for training.

    training_sources, obstacle = FrameMatcher.training_sources, FrameMatcher.obstacle
    save_assets = FrameMatcher.save_assets

    @classmethod
    def takes_steps(cls, settings: Any) -> bool:
        return bool(settings.rank)

    @classmethod
    def make_spec(cls, settings: Any, dataset: Dataset, train: list[SourceRow]) -> Spec:
        writer = hub.pin(hub.canonical_name(settings.writer))
        return FrameMatcher.make_spec(settings, dataset, train) | {"writer": writer}

    def prepare(self, dataset: Dataset, train: list[SourceRow]) -> None:
        assert self.matcher is not None
        self.matcher.prepare(dataset, train)
        self.matcher.requires_grad_(False)

    def prepare_steps(self) -> None:
        self.tuner = Tuner(self.spec["writer"], self.settings).to(self.device)

    def examples(self, dataset: Dataset, source: SourceRow, places: Sequence[int]) -> list[Example]:
        return examples_of(dataset, source, places)

    def collate(self, examples: list[Example]) -> Batch:
        assert self.tuner is not None
        return self.tuner.collate(examples)

    def forward(self, *batch: Tensor) -> tuple[Tensor, Tensor]:
        assert self.tuner is not None
        return self.tuner.forward(*batch)

    def conclude(
        self, dataset: Dataset, train: list[SourceRow], validate: Callable[..., dict[str, float]]
    ) -> str:
        """Keeps the adapter, the examples or neither, by which writes best on validation."""
        assert self.matcher is not None and self.tuner is not None
        self.matcher.conclude(dataset, train, partial(validate, self.matcher))
        adapter, self.tuner = Adapter(self.settings.rank, self.tuner.weights()), None
        ways = {"neither": (None, False), "examples": (None, True), "adapter": (adapter, False)}
        ranks = {}
        for way, (self.adapter, self.uses_examples) in ways.items():
            ranks[way] = validate()["percentile_rank"]
        best = min(ranks, key=ranks.__getitem__)
        self.adapter, self.uses_examples = ways[best]
        kept = {"neither": "Neither is", "examples": "The examples are"}.get(best, "The adapter is")
        return (
            f"The validation percentile rank is {ranks['adapter']:.3f} with the adapter, "
            f"{ranks['examples']:.3f} with examples and {ranks['neither']:.3f} with neither. "
            f"{kept} kept."
        )

    def weights(self) -> dict[str, Tensor]:
        """The matcher's and the adapter's. The language model is fetched by its revision."""
        assert self.matcher is not None
        adapter = self.tuner.weights() if self.tuner else self.adapter and self.adapter.weights
        flag = {} if self.uses_examples else {WITHOUT_EXAMPLES: torch.tensor(True)}
        return self.matcher.weights() | (adapter or {}) | flag

    def set_weights(self, weights: dict[str, Tensor]) -> None:
        assert self.matcher is not None
        adapter = {name: tensor for name, tensor in weights.items() if MARK in name}
        rest = weights.keys() - adapter.keys() - {WITHOUT_EXAMPLES}
        self.matcher.set_weights({name: weights[name] for name in rest})
        self.uses_examples = WITHOUT_EXAMPLES not in weights
        if self.tuner:
            self.tuner.adapted.load_state_dict(adapter, strict=False)
        elif adapter:
            self.adapter = Adapter(self.settings.rank, adapter)

    def restored(self, run: Run) -> Self:
        assert self.matcher is not None
        self.matcher.bank = Bank.load(run.root)
        return super().restored(run)
