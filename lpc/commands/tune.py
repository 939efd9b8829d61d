"""`lpc tune`: searches a model's settings on validation, and leaves the best as a run."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import tomli_w

from lpc.commands.train import choose_model, finish
from lpc.errors import LpcError
from lpc.execution import runtime
from lpc.files.location import Location, PathLike
from lpc.files.text import counted
from lpc.models import model_class
from lpc.outputs import plots
from lpc.outputs.labels import setting
from lpc.outputs.report import render
from lpc.outputs.summary import Result
from lpc.progress import progress
from lpc.records import now
from lpc.settings import TuneSettings, Values, chosen_values, read_config, validate
from lpc.storage.dataset import Dataset
from lpc.storage.lock import exclusively
from lpc.storage.metadata import claim
from lpc.storage.receipts import require_replaceable, write_with_receipt
from lpc.storage.run import Run
from lpc.training.job import Job
from lpc.training.trials import Ledger, Trial, ranked, search_space, settings_of

# With a budget in minutes alone, time ends the search.
UNLIMITED_TRIALS = 10_000
REPORTS = r"leaderboard\.html|best/config\.toml"


@dataclass(frozen=True)
class Tuned(Result):
    trials: list[Any]  # best first
    best: str
    report: str

    def rows(self) -> Iterator[str]:
        ends = Counter(trial.status for trial in self.trials)
        yield (
            f"{counted(len(self.trials), 'trial')}: "
            f"{', '.join(f'{n} {s}' for s, n in ends.items())}."
        )
        for trial in self.trials[:5]:
            point = ", ".join(f"{key} {setting(value)}" for key, value in trial.point.items())
            yield f"  {trial.number}: {setting(trial.loss) or trial.status}: {point}"
        yield f"Best run: {self.best}"
        yield f"Leaderboard: {self.report}"


def tune(
    dataset: PathLike,
    out: PathLike,
    *,
    model: str | None = None,
    preset: str | None = None,
    config: PathLike | None = None,
    **settings: Any,
) -> Tuned:
    """Runs or resumes a search. `OUT/best` is a run, and `OUT/best/config.toml` repeats it."""
    data, ledger = Dataset.open(dataset), Ledger(Location.of(out))
    name = choose_model(model, preset, config, dataset)
    for_tune, fixed = chosen_values(
        [TuneSettings, model_class(name).Settings], preset, config, settings
    )
    if "minutes" in for_tune:
        for_tune.setdefault("trials", UNLIMITED_TRIALS)
    budget = validate(TuneSettings, for_tune)
    space = search_space(name, fixed, read_config(config).get("space", {}) if config else {})
    base = Job.on(data, Run(ledger.root / "best"), *settings_of(name, fixed, {}))
    if not base.validation:
        raise LpcError("tuning needs a validation split, which takes four videos or matches")

    def job_at(trial: Trial) -> Job:
        model_name, values = settings_of(name, fixed, trial.point)
        return replace(base, model=model_name, settings=values, run=ledger.run_of(trial))

    report, config_file = ledger.root / "leaderboard.html", base.run.root / "config.toml"
    with (
        exclusively(ledger.root),
        progress(f"tune {name}") as update,
        runtime.connected() as planned,
    ):
        from lpc.execution import tune as ray_tune

        plan = ray_tune.acquire_for_trials(planned, budget, base.settings.workers or 1)
        searched: Values = {"model": name, "space": space, "data": base.plan.data_version}
        searched["encoders"] = data.encoders  # losses in two embedding spaces cannot be compared
        defaults = type(base.settings)().essentials()
        claim(ledger.root, "search", REPORTS, searched | base.settings.essentials(), defaults)
        for file in (report, config_file):
            require_replaceable(file)
        ray_tune.run_trials(job_at, space, ledger, budget, plan, update)
        trials = ranked(ledger.trials())
        if not trials or trials[0].loss is None or trials[0].status == "failed":
            cause = next((trial.error for trial in trials if trial.error), "allow it more minutes")
            raise LpcError(f"no trial got as far as a score: {cause}")
        best = job_at(trials[0])
        finish(best)  # time may have run out before any trial finished

        best.run.copy_to(base.run)
        values = {k: v for k, v in best.settings.essentials().items() if v is not None}
        write_with_receipt(
            config_file, tomli_w.dumps({"model": best.model, "train": values}).encode()
        )
        drawn = plots.search_scatters([t for t in trials if t.status != "failed"], space)
        about = {"model": name, "dataset": data.root.name, "made": now()}
        page = render("leaderboard.html", trials=trials, keys=sorted(space), plots=drawn, **about)
        write_with_receipt(report, page.encode())
    return Tuned(trials, base.run.root.uri, report.uri)
