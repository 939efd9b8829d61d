"""A search's space, and its record of trials: plain JSON, so that any search can be resumed."""

from dataclasses import asdict, dataclass
from typing import Any, Literal

from lpc.errors import UsageError, unknown
from lpc.files.location import Location
from lpc.models import model_class
from lpc.settings import Settings, TrainSettings, Values, validate
from lpc.storage.run import Run

MODEL = "model"  # the one key of a space that is not a setting


def search_space(model: str, fixed: Values, override: Values) -> Values:
    """A list is a choice, and `{low, high}` a range. What the user fixed is not searched."""
    kind = model_class(model).Settings
    if not issubclass(kind, TrainSettings):
        raise UsageError(f"{model} learns nothing, so there is nothing to tune")
    space = {key: values for key, values in kind.space.items() if key not in fixed}
    space |= {key.replace("-", "_"): values for key, values in override.items()}
    for key, values in space.items():
        if key != MODEL and key not in kind.model_fields:
            raise unknown("setting", key, [MODEL, *kind.model_fields])
        if key in kind.changes_loss:
            raise UsageError(f"{key} cannot be searched: trials' losses could not be compared")
        is_range = isinstance(values, dict) and {"low", "high"} <= values.keys() <= {
            "low",
            "high",
            "log",
        }
        if not (is_range or (isinstance(values, list) and values)):
            raise UsageError(f"the space of {key} must be a list, or a table of low, high and log")
        for value in (values["low"], values["high"]) if is_range else values:
            if type(settings_of(model, fixed, {key: value})[1]) is not kind:
                raise UsageError(f"{value} cannot be searched with {model}: their losses differ")
        if is_range and (
            values["low"] > values["high"] or (values.get("log") and not values["low"])
        ):
            raise UsageError(f"the range of {key} must run upwards, and from above 0 if it is log")
    return space


def settings_of(model: str, fixed: Values, point: Values) -> tuple[str, Settings]:
    name = point.get(MODEL, model)
    values = {**fixed, **{key: value for key, value in point.items() if key != MODEL}}
    return name, validate(model_class(name).Settings, values)


@dataclass(frozen=True)
class Trial:
    number: int
    point: Values
    # "stopped" is by ASHA, for being behind the others. "started" has not ended yet.
    status: Literal["started", "finished", "stopped", "failed"] = "started"
    loss: float | None = None  # on validation: of the weights that it kept, or its best so far
    epochs: int = 0
    error: str | None = None


@dataclass(frozen=True)
class Ledger:
    root: Location

    def run_of(self, trial: Trial) -> Run:
        return Run(self.root / "trials" / f"{trial.number:04}")

    def record(self, trial: Trial) -> None:
        (self.root / "trials" / f"{trial.number:04}.json").write_json(asdict(trial))

    def trials(self) -> list[Trial]:
        files = (file for file in (self.root / "trials").files() if file.suffix == ".json")
        return [Trial(**file.read_json()) for file in files]


def ranked(trials: list[Trial]) -> list[Trial]:
    def key(trial: Trial) -> Any:
        unscored = trial.loss is None or trial.status == "failed"
        return unscored, trial.status != "finished", trial.loss or 0

    return sorted(trials, key=key)
