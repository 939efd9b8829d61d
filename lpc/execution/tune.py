"""A search on Ray Tune: Optuna proposes the trials, and ASHA stops those that fall behind."""

import json
import os
import time
from collections.abc import Callable
from contextlib import closing
from dataclasses import replace
from typing import Any

import optuna
from ray import tune
from ray.tune.schedulers import ASHAScheduler
from ray.tune.search.optuna import OptunaSearch

from lpc.errors import UsageError
from lpc.execution import runtime
from lpc.execution.capacity import Capacity
from lpc.execution.experiments import tuning
from lpc.execution.placement import near_driver
from lpc.execution.task import STOP_SECONDS
from lpc.execution.train import reports_of, training_capacity
from lpc.progress import Update
from lpc.settings import TuneSettings, Values
from lpc.training.job import Job
from lpc.training.trials import Ledger, Trial

# More at once would leave Optuna little to learn from.
MOST_AT_ONCE = 8
RANDOM_TRIALS = 5
GRACE_EPOCHS = 3
ERROR_FILE = "error.txt"


def _trials_at_once(capacity: Capacity, settings: TuneSettings, workers: int) -> int:
    fitting = min(capacity.room // workers, settings.trials, MOST_AT_ONCE)
    return settings.concurrent or max(1, fitting)


def plan_resources(
    capacity: Capacity, settings: TuneSettings, workers: int
) -> tuple[int, Capacity]:
    """How many trials run at once, and each one's share. Ray would wait for ever for more."""
    room, unit = capacity.room, f"{capacity.unit}s"
    at_once = _trials_at_once(capacity, settings, workers)
    if at_once * workers > room:
        fits = f"--concurrent {room // workers}" if workers <= room else f"--workers {room}"
        raise UsageError(
            f"{at_once} trials at once with {workers} workers each need {at_once * workers} "
            f"{unit}, "
            f"and there are {room}; {fits} would fit"
        )
    cpus = max(1, capacity.cpus // at_once)
    return at_once, replace(capacity, cpus=cpus, gpus=workers if capacity.gpus else 0)


def acquire_for_trials(
    planned: Capacity, settings: TuneSettings, workers: int
) -> tuple[int, Capacity]:
    """Waits for the resources of as many trials as fit, and plans for those that came."""
    wanted = _trials_at_once(planned, settings, workers) * workers
    live = training_capacity(planned, wanted, wanted)
    return plan_resources(live, settings, workers)


def _distribution(values: Any) -> optuna.distributions.BaseDistribution:
    if isinstance(values, list):  # as JSON, since Optuna's choices cannot be lists
        return optuna.distributions.CategoricalDistribution(list(map(json.dumps, values)))
    if isinstance(values["low"], int) and isinstance(values["high"], int):
        return optuna.distributions.IntDistribution(**values)
    return optuna.distributions.FloatDistribution(**values)


class LedgerSearch(OptunaSearch):
    """Optuna, told of the ledger's ended trials. It proposes the interrupted ones first."""

    def __init__(self, space: Values, earlier: list[Trial], seed: int) -> None:
        def spelt(trial: Trial) -> Values:
            return {
                k: json.dumps(v) if isinstance(space[k], list) else v
                for k, v in trial.point.items()
            }

        interrupted = [trial for trial in earlier if trial.status == "started"]
        self.numbers = [trial.number for trial in interrupted]
        self.last_number = max((trial.number for trial in earlier), default=0)
        # A resumed search needs another seed, or it would propose its first trials again.
        sampler = optuna.samplers.TPESampler(
            n_startup_trials=RANDOM_TRIALS, seed=seed + len(earlier)
        )
        distributions = {key: _distribution(values) for key, values in space.items()}
        super().__init__(distributions, "loss", "min", list(map(spelt, interrupted)), sampler)
        for trial in earlier:
            if trial.status in ("finished", "stopped") and trial.loss is not None:
                self.add_evaluated_point(spelt(trial), trial.loss)

    def suggest(self, trial_id: str) -> Values:
        proposed = sorted(super().suggest(trial_id).items())
        point = {key: json.loads(v) if isinstance(v, str) else v for key, v in proposed}
        self.last_number += not self.numbers
        return {"number": self.numbers.pop(0) if self.numbers else self.last_number, "point": point}


class Recorder(tune.Callback):
    """Keeps the ledger up to date, so that a killed search loses no finished trial."""

    def __init__(self, ledger: Ledger, settings: TuneSettings, update: Update) -> None:
        self.ledger, self.settings, self.update = ledger, settings, update
        self.known = {trial.number: trial for trial in ledger.trials()}
        self.started = time.monotonic()

    def __getstate__(self) -> dict[str, Any]:
        return {}  # Tune pickles its callbacks, for a restore that is never used here

    def _record(self, trial: Any, **changes: Any) -> None:
        recorded = self.known.get(trial.config["number"]) or Trial(**trial.config)
        recorded = self.known[recorded.number] = replace(recorded, **changes)
        self.ledger.record(recorded)
        ended = sum(known.status != "started" for known in self.known.values())
        spent = (time.monotonic() - self.started) / 60 / (self.settings.minutes or float("inf"))
        self.update(min(1, max(spent, ended / self.settings.trials)), f"{ended} trials")

    def on_trial_start(self, iteration: int, trials: Any, trial: Any, **info: Any) -> None:
        self._record(trial)

    def on_trial_result(
        self, iteration: int, trials: Any, trial: Any, result: Any, **info: Any
    ) -> None:
        self._record(trial, loss=result["loss"], epochs=result["epoch"])

    def on_trial_complete(self, iteration: int, trials: Any, trial: Any, **info: Any) -> None:
        run = self.ledger.run_of(Trial(**trial.config))
        if run.is_finished():
            training = run.read().training
            loss, epochs = training.losses["validation_loss"], len(training.history)
            self._record(trial, status="finished", loss=loss, epochs=epochs)
        else:
            self._record(trial, status="stopped")
            run.checkpoint.delete()

    def on_trial_error(self, iteration: int, trials: Any, trial: Any, **info: Any) -> None:
        left = self.ledger.run_of(Trial(**trial.config)).root / ERROR_FILE
        error = left.read_text() if left.exists() else "its process died"
        self._record(trial, status="failed", error=error)


def _best(history: list[dict[str, float]]) -> float:
    return min(epoch["validation_loss"] for epoch in history)


def run_trials(
    job_at: Callable[[Trial], Job],
    space: Values,
    ledger: Ledger,
    settings: TuneSettings,
    plan: tuple[int, Capacity],
    update: Update,
) -> None:
    at_once, share = plan

    def trial(config: Values) -> None:
        # If a stopped trial takes longer than this to end, Tune loses the one that comes next.
        os.environ["TUNE_FUNCTION_THREAD_TIMEOUT_S"] = str(4 * STOP_SECONDS)
        job, reported = job_at(Trial(**config)), 0

        def report(history: list[dict[str, float]]) -> None:
            nonlocal reported
            while reported < len(history):
                reported += 1
                tune.report({"loss": _best(history[:reported]), "epoch": reported})

        try:
            if job.claim_folder():
                as_task = (job.settings.workers or 1) == 1
                with closing(reports_of(job, share, as_task)) as reports:  # ASHA may end the trial
                    for progress in reports:
                        report(progress.history)
        except Exception as error:  # Tune tells its callbacks that a trial failed, but not why
            (job.run.root / ERROR_FILE).write_bytes(str(error).strip()[-300:].encode())
            raise
        report(job.run.read().training.history)

    earlier = ledger.trials()
    ended = [past for past in earlier if past.status != "started"]
    if len(ended) >= settings.trials:
        return
    optuna.logging.set_verbosity(optuna.logging.INFO if runtime.verbose() else optuna.logging.ERROR)
    with tuning() as run_config:
        tune.Tuner(
            # A trial only waits for its workers, so it takes none of their CPUs.
            tune.with_resources(trial, {"cpu": 0, **near_driver()}),
            tune_config=tune.TuneConfig(
                metric="loss",
                mode="min",
                search_alg=LedgerSearch(space, earlier, settings.search_seed),
                scheduler=ASHAScheduler(
                    "epoch", max_t=10**6, grace_period=GRACE_EPOCHS, reduction_factor=3
                ),
                num_samples=settings.trials - len(ended),
                max_concurrent_trials=at_once,
                reuse_actors=True,  # a new one spends seconds on imports
                time_budget_s=settings.minutes and settings.minutes * 60,
            ),
            run_config=run_config(callbacks=[Recorder(ledger, settings, update)]),
        ).fit()
