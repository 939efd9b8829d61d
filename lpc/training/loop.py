"""The training loop for every model: data-parallel, resumable at any step, stopped early."""

import math
import time
from collections.abc import Callable
from itertools import islice

import torch
from torch import Tensor
from torch.nn.parallel import DistributedDataParallel

from lpc.errors import LpcError
from lpc.files.location import Location
from lpc.hardware import autocast, half_precision
from lpc.models.network import Example, Network
from lpc.settings import TrainSettings
from lpc.training.checkpoint import Position, State
from lpc.training.feed import Feed
from lpc.training.group import Group
from lpc.training.report import Report

REPORT_SECONDS = 1.0


class Loop:
    def __init__(
        self,
        model: Network,
        train: Feed,
        validation: Feed | None,
        checkpoint: Location,
        report: Callable[[Report], None],
    ) -> None:
        self.model, self.train, self.validation = model, train, validation
        self.checkpoint, self.report = checkpoint, report
        self.settings: TrainSettings = model.settings
        self.workers = Group.current()
        self.group = train.group  # those that share a batch
        self.device = model.device
        fp16 = self.settings.mixed_precision and half_precision(self.device) == torch.float16
        self.state = State(
            model,
            torch.optim.AdamW(
                model.parameters(), weight_decay=self.settings.weight_decay, fused=True
            ),
            torch.amp.GradScaler(self.device.type, enabled=fp16),
        )
        if checkpoint.exists():
            self.state.restore(checkpoint)
        self.parallel = (
            DistributedDataParallel(model, gradient_as_bucket_view=True, broadcast_buffers=False)
            if self.group.size > 1
            else model
        )
        self.last_step = self.settings.last_step(train.steps)
        self.saved_at = self.reported_at = time.monotonic()
        self.reported_step = self.next_check = self._step
        self.has_new_checkpoint = False

    def fit(self) -> Position:
        """Trains to the end, and leaves the model with its best weights."""
        position = self.state.position
        # A checkpoint from the last step still has its epoch to close.
        while position.step or (self._step < self.last_step and not self._stalled()):
            self._close_epoch(self._train_epoch(), self._validate())
        if self.state.best:
            self.model.set_weights(self.state.best)
        return position

    @property
    def _step(self) -> int:
        return self.state.position.epoch * self.train.steps + self.state.position.step

    def _stalled(self) -> bool:
        position = self.state.position
        best = position.best_epoch
        return best is not None and position.epoch - best >= self.settings.patience

    def _loss(self, network: torch.nn.Module, examples: list[Example]) -> tuple[Tensor, Tensor]:
        batch = [
            tensor.to(self.device, non_blocking=True) for tensor in self.model.collate(examples)
        ]
        with autocast(self.device, self.settings.mixed_precision):
            loss, count = network(*batch)
        return loss, count

    def _totals(self, loss: float, count: float) -> Tensor:
        dtype = torch.float32 if self.device.type == "mps" else torch.float64  # which MPS lacks
        return torch.tensor([loss, count], dtype=dtype, device=self.device)

    def _train_epoch(self) -> float:
        position, scaler = self.state.position, self.state.scaler
        # Summed on the device: reading a loss back at each step would stall a GPU.
        totals = self._totals(position.loss_sum, position.loss_count)
        self.model.train()
        for examples in islice(self.train.shuffled(position.epoch), position.step, None):
            if (step := self._step) >= self.last_step:
                break
            # Seeded by the step, so that a resumed training draws the same dropout.
            _seed(self.device, hash((self.settings.seed, step, self.group.rank)) % 2**63)
            loss, count = self._loss(self.parallel, examples)
            batch_totals = self.group.total(torch.stack([loss.detach(), count]))
            # The workers' gradients are averaged, and this makes that the whole batch's mean.
            scaler.scale(loss * self.group.size / batch_totals[1]).backward()
            self._update_weights(step)
            totals += batch_totals
            position.step += 1
            if self.workers.rank == 0:
                self._save_if_due(totals)
            self._report_if_due()
        return float(totals[0] / totals[1])

    def _update_weights(self, step: int) -> None:
        settings, optimizer, scaler = self.settings, self.state.optimizer, self.state.scaler
        optimizer.param_groups[0]["lr"] = settings.rate_at(step, self.last_step)
        if settings.clip_norm:
            scaler.unscale_(optimizer)
            torch.nn.utils.clip_grad_norm_(self.model.parameters(), settings.clip_norm)
        scaler.step(optimizer)
        scaler.update()
        optimizer.zero_grad()

    def _save_if_due(self, totals: Tensor) -> None:
        position = self.state.position
        if time.monotonic() - self.saved_at >= self.settings.checkpoint_seconds:
            position.loss_sum, position.loss_count = totals.tolist()
            self.state.save(self.checkpoint)
            self.saved_at, self.has_new_checkpoint = time.monotonic(), True

    def _report_if_due(self) -> None:
        """All workers report at the same step, as Ray Train requires, so they go by one clock."""
        if (step := self._step) < self.next_check:
            return
        seconds = time.monotonic() - self.reported_at
        if self.workers.size > 1:
            shared = torch.tensor(seconds * (self.workers.rank == 0), device=self.device)
            seconds = float(self.workers.total(shared))
        # Reading the shared clock stalls a GPU, so it is read only a few times for each report.
        steps_a_second = (step - self.reported_step) / max(seconds, 1e-3)
        self.next_check = step + int(steps_a_second * REPORT_SECONDS / 4)
        if seconds >= REPORT_SECONDS:
            history = list(self.state.position.history)
            self.report(Report(step / self.last_step, history, self.has_new_checkpoint))
            self.reported_at, self.reported_step = time.monotonic(), step
            self.has_new_checkpoint = False

    @torch.no_grad()
    def _validate(self) -> float | None:
        if self.validation is None:
            return None
        self.model.eval()
        totals = self._totals(0, 0)
        for examples in self.validation.in_order():
            totals += torch.stack(self._loss(self.model, examples))
        loss, count = self.group.total(totals).tolist()
        return float(loss / count)

    def _close_epoch(self, train_loss: float, validation_loss: float | None) -> None:
        position = self.state.position
        position.epoch += 1
        position.step, position.loss_sum, position.loss_count = 0, 0.0, 0.0
        if not math.isfinite(train_loss):
            raise LpcError(f"training diverged in epoch {position.epoch}; lower the learning rate")
        losses = {"train_loss": train_loss}
        if validation_loss is not None:
            losses["validation_loss"] = validation_loss
            earlier = (epoch["validation_loss"] for epoch in position.history)
            if self.settings.patience and validation_loss < min(earlier, default=math.inf):
                position.best_epoch = position.epoch
                self.state.best = {k: t.clone() for k, t in self.model.weights().items()}
        position.history.append(losses)


def _seed(device: torch.device, seed: int) -> None:
    # `torch.manual_seed` visits every backend, which costs more than a small step.
    if device.type == "cuda":
        torch.cuda.manual_seed(seed)
    elif device.type == "mps":
        torch.mps.manual_seed(seed)
    else:
        torch.default_generator.manual_seed(seed)
