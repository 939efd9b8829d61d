"""The network of Wang and Yoshinaga: a Transformer over records, and an LSTM that attends to them.

The decoder does not feed its attention back in, so training takes one LSTM call for a whole
window. Subclasses give the encoder.
"""

from abc import abstractmethod
from collections.abc import Callable
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy, linear, pad

from lpc.commentary.writer import Spec
from lpc.models.events.decoding import time_bins
from lpc.models.events.settings import EventSettings
from lpc.models.events.vocabulary import PAD, START, TIME_BINS, Vocabulary

TINY = 1e-9
# The paper's dropout is the decoder's. A Transformer barely learns with as much.
ENCODER_DROPOUT = 0.1
# The share of tokens learned without the events, so that guidance has something to compare with.
BLIND_SHARE = 0.1


class Memory(NamedTuple):
    records: Tensor  # (batch, records, width)
    values: Tensor  # (batch, records): the id that copying a record writes
    # (queries as (batch, steps, width), a bias by time bin) -> weights as (batch, steps, records)
    attend: Callable[[Tensor, Callable[[Tensor], Tensor]], Tensor]


def transformer(settings: EventSettings) -> nn.TransformerEncoder:
    width = settings.width
    layer = nn.TransformerEncoderLayer(
        width, settings.heads, 2 * width, 0.0, batch_first=True, norm_first=True
    )
    # Only on the residual paths: on a CPU, drawing masks for the rest costs more than the layer.
    layer.dropout1.p = layer.dropout2.p = min(settings.dropout, ENCODER_DROPOUT)
    layers = settings.encoder_layers
    return nn.TransformerEncoder(layer, layers, nn.LayerNorm(width), enable_nested_tensor=False)


class Seq2Seq(nn.Module):
    settings: EventSettings

    def build(self, spec: Spec) -> None:
        settings, width = self.settings, self.settings.width
        self.vocabulary = Vocabulary(spec, copies_words=not settings.subwords)
        self.tokens = nn.Embedding(self.vocabulary.size, width)  # also the output layer
        nn.init.normal_(self.tokens.weight, std=width**-0.5)
        self.keys = nn.Embedding(len(self.vocabulary.keys) + 2, width)
        self.moments = nn.Embedding(TIME_BINS, width)
        self.record = nn.Linear(2 * width, width)
        between = settings.dropout if settings.decoder_layers > 1 else 0
        self.lstm = nn.LSTM(
            width, width, settings.decoder_layers, batch_first=True, dropout=between
        )
        self.query = nn.Linear(width, width, bias=False)
        # By how far an event is from the line being written. It starts by preferring the nearest.
        self.nearness = nn.Parameter(-0.7 * (torch.arange(2 * TIME_BINS) - TIME_BINS).abs().float())
        # Data-parallel training refuses a parameter that never gets a gradient.
        self.nearness.requires_grad_(settings.slots)
        self.mix = nn.Linear(2 * width, width)
        self.copy_gate = nn.Linear(2 * width, 1)
        nn.init.constant_(self.copy_gate.bias, -2)
        self.word_bias = nn.Parameter(torch.zeros(self.vocabulary.words))
        self.dropout = nn.Dropout(settings.dropout)

    @abstractmethod
    def encode(self, keys: Tensor, values: Tensor, times: Tensor) -> Memory:
        """Keys and values are (batch, events, records), padded with 0. Times: (batch, events)."""

    def embed_records(self, keys: Tensor, values: Tensor) -> Tensor:
        pairs = torch.cat([self._embed(values), self.keys(keys)], -1)
        return self.record(pairs).relu()

    def _embed(self, tokens: Tensor) -> Tensor:
        return self.tokens(tokens) * self.settings.width**0.5

    def _attend(self, hidden: Tensor, now: Tensor, memory: Memory) -> tuple[Tensor, Tensor, Tensor]:
        """What predicts a word, the attention on each record, and the chance of copying one."""

        def bias(times: Tensor) -> Tensor:  # (batch, n) -> (batch, steps, n)
            if not self.settings.slots:
                return hidden.new_zeros(())
            by_bin = self.nearness[
                torch.arange(TIME_BINS, device=now.device) - now[..., None] + TIME_BINS - 1
            ]
            return by_bin.gather(-1, times[:, None].expand(-1, now.shape[1], -1))

        weights = memory.attend(self.query(hidden) * self.settings.width**-0.5, bias)
        if self.training and self.settings.guidance:
            weights = weights * (torch.rand_like(weights[..., :1]) > BLIND_SHARE)
        both = torch.cat([hidden, weights @ memory.records], -1)
        gate = self.copy_gate(both).float().sigmoid().squeeze(-1) * weights.sum(-1).detach().float()
        return self.dropout(self.mix(both).tanh()), weights.float(), gate

    def _logits(self, features: Tensor) -> Tensor:
        return linear(features, self.tokens.weight[: self.vocabulary.words], self.word_bias).float()

    def token_losses(self, keys: Tensor, values: Tensor, times: Tensor, targets: Tensor) -> Tensor:
        """The negative log-likelihood of each target, and 0 for padding: (batch, steps)."""
        memory = self.encode(keys, values, times)
        previous = pad(targets[:, :-1], (1, 0), value=START)
        hidden, _ = self.lstm(self.dropout(self._embed(previous)))
        features, weights, gate = self._attend(hidden, time_bins(previous), memory)
        copied = (weights * (memory.values[:, None] == targets[..., None])).sum(-1)
        real = targets != PAD  # the output layer is the costliest, so padding skips it
        written = (
            -cross_entropy(self._logits(features[real]), targets[real], reduction="none")
        ).exp()
        likelihood = torch.lerp(written, copied[real], gate[real])
        return torch.zeros_like(copied).masked_scatter(real, -(likelihood + TINY).log())

    def next_token(self, memory: Memory, history: Tensor, state: Any) -> tuple[Tensor, Any]:
        """A step for `decode`. Beams stand where steps do, so they share one memory."""
        windows, beams, _ = history.shape
        hidden, state = self.lstm(self._embed(history[..., -1]).view(windows * beams, 1, -1), state)
        now = time_bins(history)[..., -1]
        hidden = hidden.view(windows, beams, -1)
        features, weights, gate = self._attend(hidden, now, memory)
        chances = self._logits(features).softmax(-1) * (1 - gate[..., None])
        words = torch.where(memory.values < self.vocabulary.words, memory.values, PAD)
        chances.scatter_add_(-1, words[:, None].expand_as(weights), weights * gate[..., None])
        scores = (chances + TINY).log()
        if self.settings.guidance:
            # The likeliest words are filler that fits any minute. This favours those that the
            # events made likelier than they would have been.
            blind = self._logits(self.mix(pad(hidden, (0, hidden.shape[-1]))).tanh()).log_softmax(
                -1
            )
            scores = (scores + self.settings.guidance * (scores - blind)).log_softmax(-1)
        return scores, state
