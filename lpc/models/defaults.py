"""Which models suit a dataset."""

from collections.abc import Set

from lpc.commentary.writer import Writer
from lpc.models import DEFAULT_MODELS, model_class
from lpc.models.loading import trainable_class
from lpc.models.trainable import Trainable
from lpc.progress import note
from lpc.records import SourceRow
from lpc.storage.dataset import Dataset


def candidates(preset: str | None) -> list[str]:
    """A preset such as `paper` rules out the models that have none of that name."""
    kinds = {name: model_class(name) for name in DEFAULT_MODELS}
    having = [name for name, kind in kinds.items() if preset in kind.Settings.presets]
    kinds_with_it = {kinds[name].kinds for name in having}
    return [
        name
        for name, kind in kinds.items()
        if name in having or not issubclass(kind, Trainable) or kind.kinds not in kinds_with_it
    ]


def is_wanted(kind: type[Writer], present: Set[str]) -> bool:
    """Given the kinds of source that there are. Subtitles alone are lines for a frame model."""
    return not (present if present != {"subtitles"} else {"video"}).isdisjoint(kind.kinds)


def default_models(dataset: Dataset, preset: str | None = None) -> list[str]:
    """For each kind of data, the first default model that the dataset has data for."""
    chosen: dict[tuple[str, ...], str] = {}
    present = {row.kind for row in dataset.finished()}
    for name in candidates(preset):
        kind = model_class(name)
        if kind.kinds in chosen or not is_wanted(kind, present):
            continue
        if not (learner := trainable_class(name)):
            if scorable_sources(kind, dataset):
                chosen[kind.kinds] = name
        elif learner.training_sources(dataset)[0]:
            if obstacle := learner.obstacle(dataset):
                note(f"{name} is passed over, since {obstacle}")
            else:
                chosen[kind.kinds] = name
    return list(chosen.values())


def scorable_sources(kind: type[Writer], dataset: Dataset) -> list[SourceRow]:
    """Those with people's lines. A model that learns nothing is scored on bare logs as well."""
    rows = (row for row in dataset.finished() if row.kind in kind.kinds)
    learns = issubclass(kind, Trainable)
    return [row for row in rows if row.pairs or (row.kind == "events" and not learns)]
