"""`event-flat`: the paper's baseline. One Transformer reads all of a window's records in a row."""

from collections.abc import Callable

import torch
from torch import Tensor

from lpc.commentary.writer import Spec
from lpc.models.events.records import RecordModel
from lpc.models.events.seq2seq import Memory, transformer
from lpc.models.events.settings import EventSettings


class EventFlat(RecordModel):
    def __init__(self, settings: EventSettings, spec: Spec) -> None:
        super().__init__(settings, spec)
        self.encoder = transformer(settings)
        self.moments.requires_grad_(settings.slots)  # otherwise it goes unused

    def encode(self, keys: Tensor, values: Tensor, times: Tensor) -> Memory:
        # Closes up the padding between events.
        real = keys.flatten(1) > 0
        order = (~real).argsort(dim=1, stable=True)[:, : int(real.sum(1).max())]
        keys, values, times = (
            grid.flatten(1).gather(1, order)
            for grid in (keys, values, times[..., None].expand_as(keys))
        )  # (batch, records)
        inputs = self.embed_records(keys, values) + self._positions(keys.shape[1])
        if self.settings.slots:
            inputs = inputs + self.moments(times)
        records = self.encoder(inputs, src_key_padding_mask=keys == 0)

        def attend(queries: Tensor, bias: Callable[[Tensor], Tensor]) -> Tensor:
            scores = queries @ records.mT + bias(times)
            return scores.masked_fill(keys[:, None] == 0, -torch.inf).softmax(-1)

        return Memory(records, values, attend)

    def _positions(self, length: int) -> Tensor:
        rates = torch.logspace(0, -4, self.settings.width // 2, device=self.device)
        angles = torch.arange(length, device=self.device)[:, None] * rates
        return torch.cat([angles.sin(), angles.cos()], -1)
