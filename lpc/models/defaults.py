"""Which models suit a dataset."""

from lpc.models import DEFAULT_MODELS, model_class
from lpc.storage.dataset import Dataset


def default_models(dataset: Dataset) -> list[str]:
    """For each kind of data, the first default model that the dataset has data for."""
    chosen: dict[tuple[str, ...], str] = {}
    for name in DEFAULT_MODELS:
        kind = model_class(name)
        if kind.kinds in chosen:
            continue
        if any(row.split == "train" or not kind.learns for row in kind.usable(dataset)):
            chosen[kind.kinds] = name
    return list(chosen.values())
