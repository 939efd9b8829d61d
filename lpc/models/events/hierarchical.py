"""`event-hierarchical`: the paper's proposal, after Rebuffel et al. (2020).

A low-level Transformer reads each event's records behind a summary token, and a high-level one
reads the summaries. Attention is the weight of an event times that of a record within it.
"""

from collections.abc import Callable

import torch
from torch import Tensor, nn
from torch.nn.functional import pad

from lpc.commentary.writer import Spec
from lpc.models.events.records import RecordModel
from lpc.models.events.seq2seq import Memory, transformer
from lpc.models.events.settings import EventSettings

MASKED = -1e4  # not infinite, since a padding event has no records at all


class EventHierarchical(RecordModel):
    def __init__(self, settings: EventSettings, spec: Spec) -> None:
        super().__init__(settings, spec)
        self.summary = nn.Parameter(torch.randn(settings.width))
        self.low = transformer(settings)
        self.high = transformer(settings)

    def encode(self, keys: Tensor, values: Tensor, times: Tensor) -> Memory:
        real = keys[..., 0] > 0  # (batch, events); the low level sees no padding events
        inputs = self.embed_records(keys[real], values[real])  # (real events, records, width)
        inputs = torch.cat([self.summary.expand(len(inputs), 1, -1), inputs], 1)
        encoded = self.low(inputs, src_key_padding_mask=pad(keys[real] == 0, (1, 0)))
        low = encoded.new_zeros(*real.shape, *encoded.shape[1:]).index_put((real,), encoded)
        # Neither level has positions, so an event's time is a feature of it.
        events = self.high(low[:, :, 0] + self.moments(times), src_key_padding_mask=~real)
        records = (low[:, :, 1:] + events[:, :, None]).flatten(1, 2)  # (batch, records, width)

        def attend(queries: Tensor, bias: Callable[[Tensor], Tensor]) -> Tensor:
            of_events = (queries @ events.mT + bias(times)).masked_fill(~real[:, None], MASKED)
            within = (queries @ records.mT).unflatten(-1, keys.shape[1:])
            within = within.masked_fill(keys[:, None] == 0, MASKED).softmax(-1)
            return (of_events.softmax(-1)[..., None] * within).flatten(2)

        return Memory(records, values.flatten(1), attend)
