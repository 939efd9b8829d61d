"""`lpc run`: every stage in turn, on one cluster."""

from typing import Any

from lpc.models import DEFAULT_MODEL, model_class
from lpc.outputs.results import Chain, Result
from lpc.pipelines import runtime
from lpc.pipelines.commentate import commentate_sources
from lpc.pipelines.evaluate import evaluate
from lpc.pipelines.ingest import ingest
from lpc.pipelines.train import train
from lpc.progress import note
from lpc.settings import CommentateSettings, IngestSettings, Settings, chosen_values, validate
from lpc.sources.discovery import discover
from lpc.storage.dataset import Dataset
from lpc.storage.location import Location, PathLike
from lpc.storage.run import Run


def run(
    source: PathLike,
    out: PathLike,
    *,
    model: str = DEFAULT_MODEL,
    preset: str | None = None,
    config: PathLike | None = None,
    **settings: Any,
) -> Chain:
    """Ingests, trains, evaluates, and commentates the test split."""
    kind = model_class(model)
    stages: list[type[Settings]] = [IngestSettings, kind.Settings, CommentateSettings]
    for_ingest, for_train, for_commentate = chosen_values(stages, preset, config, settings)
    # A mistake should show now, not after hours of ingest.
    validate(IngestSettings, for_ingest)
    validate(kind.Settings, for_train)
    speaking = validate(CommentateSettings, for_commentate)
    discover(source)

    folder = Location.of(out)
    dataset, trained = folder / "dataset", folder / "runs" / model
    with runtime.cluster():
        results: list[Result] = [ingest(source, dataset, **for_ingest)]
        try:
            results.append(train(dataset, trained, model=model, **for_train))
        except Exception:
            note(str(results[0]))  # it may hold the cause
            raise
        test = [row for row in kind.usable(Dataset.open(dataset)) if row.split == "test"]
        if not test:
            return Chain(results, ["The test split is empty, so nothing was scored: add sources."])
        results.append(evaluate(trained, dataset))
        sources = [row.source() for row in test]
        results.append(commentate_sources(sources, folder / "commentary", Run(trained), speaking))
    return Chain(results)
