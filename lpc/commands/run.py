"""`lpc run`: every stage in turn."""

import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from lpc.commands.commentate import commentate_sources, require_voice
from lpc.commands.commentating import Commission, logs_by_video
from lpc.commands.evaluate import evaluate
from lpc.commands.ingest import Ingested, find_sources, ingest_found, without_presets_encoder
from lpc.commands.train import train
from lpc.errors import LpcError
from lpc.execution.choice import ray_for
from lpc.files.location import Location, PathLike
from lpc.models import DEFAULT_WRITER, UNTRAINED_MODELS, WITH_LANGUAGE_MODEL, model_class
from lpc.models.defaults import candidates, default_models, scorable_sources
from lpc.models.loading import writer_class
from lpc.models.trainable import Trainable
from lpc.outputs.commentary import output_stems
from lpc.outputs.summary import Result
from lpc.progress import note
from lpc.records import Source
from lpc.settings import (
    CommentateSettings,
    EvaluateSettings,
    IngestSettings,
    Settings,
    Values,
    chosen_values,
    named_model,
    validate,
)
from lpc.sources.discovery.identity import identify
from lpc.storage.dataset import Dataset
from lpc.storage.run import Run

LANGUAGE_MODEL_SETTINGS = ("writer", "writer_url", "persona", "output_language")


@dataclass(frozen=True)
class Chain(Result):
    """The results of several stages, in order."""

    stages: list[Result]
    notes: list[str] = field(default_factory=list)

    @property
    def exit_status(self) -> int:
        return 3 if any(stage.exit_status for stage in self.stages) else 0

    def rows(self) -> Iterator[str]:
        for stage in self.stages:
            yield from stage.rows()
        yield from self.notes


def run(
    source: PathLike,
    out: PathLike,
    *,
    model: str | None = None,
    preset: str | None = None,
    config: PathLike | None = None,
    **settings: Any,
) -> Chain:
    """Ingests, then for each kind of data trains, evaluates, and commentates the test split."""
    started = time.monotonic()
    model = named_model(model, config)
    models = {name: model_class(name) for name in ([model] if model else candidates(preset))}
    stages: list[type[Settings]] = [IngestSettings, CommentateSettings, EvaluateSettings]
    stages += [kind.Settings for kind in models.values()]
    for_ingest, for_commentate, for_evaluate, *for_models = chosen = chosen_values(
        stages, preset, config, settings
    )
    for stage, values in zip(stages, chosen, strict=True):  # now, not after hours of ingest
        validate(stage, values)
    folder = Location.of(out)
    dataset = folder / "dataset"
    require_voice(validate(CommentateSettings, for_commentate))
    earlier, found = Dataset.find(dataset), find_sources(source, dataset, for_ingest)
    if earlier:
        for_ingest = without_presets_encoder(for_ingest, stages, config, settings)
    kind = models[model] if model else None
    writer_class(
        model or UNTRAINED_MODELS["video"], validate(CommentateSettings, for_commentate), {}
    )
    if kind and issubclass(kind, Trainable) and (earlier is None or kind.obstacle(earlier)):
        for_ingest = kind.ingest_with | for_ingest

    with ray_for(found.sources):
        ingested = ingest_found(found, Location.of(source), dataset, for_ingest, started)
        assert isinstance(ingested, Ingested)
        results: list[Result] = [ingested]
        files = [
            (ingested.ids.get(item.key), item) for item in identify(found.sources, found.index)
        ]
        try:
            data = Dataset.open(dataset)
            names = [model] if model else default_models(data, preset)
            if not names:
                raise LpcError("nothing to learn from: no source has commentary or an event log")
            speaking = {"data_dragon": data.settings["data_dragon"], **for_commentate}
            for name in names:
                flags = for_models[list(models).index(name)]
                if speaking.get("writer_url"):  # that writer's name means nothing on the hub
                    flags = {key: value for key, value in flags.items() if key != "writer"}
                results += _model_stages(
                    name,
                    flags,
                    _speaking_with(name, speaking, flags, is_default=not model),
                    for_evaluate,
                    data,
                    folder,
                    files,
                )
        except LpcError:
            note(str(Chain(results)))  # it may hold the cause
            raise
    return Chain(results)


def _speaking_with(
    model: str, speaking: Values, training: Values, is_default: bool
) -> CommentateSettings:
    """By default a language model writes for video, with the matcher's lines as its examples."""
    if speaking.get("writer", "") == training.get("writer"):  # the run has it, with its adapter
        speaking = speaking | {"writer": None}
    elif is_default and WITH_LANGUAGE_MODEL.get(model) == UNTRAINED_MODELS["video"]:
        speaking = {"writer": DEFAULT_WRITER} | speaking
    elif is_default and not (speaking.get("writer") and model in WITH_LANGUAGE_MODEL):
        ignored = [key for key in LANGUAGE_MODEL_SETTINGS if key in speaking]
        if ignored:
            note(f"{model} asks no language model, so it goes without {', '.join(ignored)}")
        speaking = {key: value for key, value in speaking.items() if key not in ignored}
    return validate(CommentateSettings, speaking)


def _model_stages(
    model: str,
    settings: Values,
    speaking: CommentateSettings,
    scoring: Values,
    dataset: Dataset,
    folder: Location,
    found: list[tuple[str | None, Source]],  # each with its row's id
) -> Iterator[Result]:
    trained, kind = Run(folder / "runs" / model), model_class(model)
    yield train(dataset.root, trained.root, model=model, **settings)
    # To a model that learns nothing, every source is as new as the test split.
    learns = issubclass(kind, Trainable)
    unseen = [row for row in scorable_sources(kind, dataset) if row.split == "test" or not learns]
    if unseen:
        yield evaluate(trained.root, dataset.root, split="test" if learns else "all", **scoring)
    else:
        yield Chain([], [f"{model} was not scored, since its test split has no commentary."])
        every = [row for row in dataset.finished() if row.kind in kind.kinds]
        unseen = [row for row in every if not row.pairs] or every
    # A match and its video may share a name, so the stems are settled over all the sources.
    known = [(row.source_id, row.source()) for row in dataset.finished()] + found
    by_key = {source.key: (id, source) for id, source in known if source.kind != "subtitles"}
    every_source = [source for _, source in by_key.values()]
    stems = output_stems(every_source)
    ids = {row.source_id for row in unseen}
    if sources := [source for id, source in by_key.values() if id in ids]:
        commission = Commission(trained, speaking, logs=logs_by_video(every_source, speaking))
        yield commentate_sources(sources, stems, folder / "commentary", commission)
        if speaking.writer and not kind.asks_language_model:
            whose = f"That commentary is by {speaking.writer}. The scores above are {model}'s."
            yield Chain([], [whose])
