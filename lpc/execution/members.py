"""Trains a model that has one member for each cluster. They train at once where there is room."""

from collections import defaultdict
from collections.abc import Generator
from dataclasses import replace
from functools import partial
from statistics import fmean

import ray
import torch

from lpc.clustering.assignment import Sizes, pairs_in
from lpc.clustering.fitting import make_clusters
from lpc.execution.capacity import Capacity
from lpc.execution.clustering import with_ray_data
from lpc.execution.runtime import plain_errors
from lpc.execution.task import training_task
from lpc.hardware import best_device
from lpc.models import model_class
from lpc.models.loading import trainable_class
from lpc.records import SourceRow
from lpc.settings import ClusterSettings, part_of
from lpc.storage.run import PLAN, Run, Training
from lpc.training.job import Job
from lpc.training.report import Report


def _fit(member: Job, whole: Run, threads: int) -> None:
    torch.set_num_threads(threads)
    (whole.root / PLAN).require_shared()
    if member.claim_folder():
        member.fit(best_device())


def reports_from_members(job: Job, capacity: Capacity) -> Generator[Report]:
    kind = trainable_class(job.model)
    assert kind is not None
    clustering = part_of(job.settings, ClusterSettings)
    summary, _, sizes = make_clusters(
        job.dataset, ("train",), clustering, job.run.clusters, lambda *_: None, spread=with_ray_data
    )
    members = [_member(job, str(kind.member), number, sizes) for number in range(summary["k"])]

    room = min(len(members), job.settings.workers or capacity.room)
    threads = capacity.threads_each(room)
    task = training_task(_fit, capacity, threads, retries=20)
    waiting, running = members[::-1], list[ray.ObjectRef]()
    while waiting or running:
        while waiting and len(running) < room:
            running.append(task.remote(waiting.pop(), job.run, threads))
        done, running = ray.wait(running)
        with plain_errors():
            ray.get(done)
        yield Report(1 - (len(waiting) + len(running)) / len(members), [])

    job.run.unfinish()
    kind.save_assets(job.run.root, job.dataset, job.train)
    examples = [member.run.read().training.examples for member in members]
    spec = kind.make_spec(job.settings, job.dataset, job.train)
    spec |= {"k": summary["k"], "sizes": examples}
    job.finish(spec, Training(sum(examples), room, 1, [_mean_losses(members)]))


def _mean_losses(members: list[Job]) -> dict[str, float]:
    """Over all examples, so that a larger cluster counts for more."""
    each: defaultdict[str, list[tuple[float, int]]] = defaultdict(list)
    for member in members:
        sources = {"train_loss": member.train, "validation_loss": member.validation}
        for name, loss in member.run.read().training.losses.items():
            each[name].append((loss, sum(row.pairs for row in sources[name])))
    return {name: fmean(*zip(*weighted, strict=True)) for name, weighted in each.items()}


def _member(job: Job, model: str, number: int, sizes: list[Sizes]) -> Job:
    counts = {size.source_id: size.pairs[number] for size in sizes}

    def share(sources: list[SourceRow]) -> list[SourceRow]:
        return [
            replace(row, pairs=counts[row.source_id]) for row in sources if counts[row.source_id]
        ]

    return Job(
        model,
        part_of(job.settings, model_class(model).Settings),
        job.dataset,
        job.run.member(number),
        share(job.train),
        share(job.validation),
        partial(pairs_in, job.run.clusters, number),
    )
