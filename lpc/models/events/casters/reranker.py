"""Reads a line and says which outcome it tells of, so that a caster can choose among its drafts."""

import torch
from torch import Tensor, nn

WIDTH, FILTERS, SPAN = 48, 128, 3


class Reranker(nn.Module):
    """A convolution over tokens. It has nothing in common with the reader that scores truth."""

    def __init__(self, vocabulary: int, outcomes: int) -> None:
        super().__init__()
        self.tokens = nn.Embedding(vocabulary, WIDTH, padding_idx=0)
        nn.init.normal_(self.tokens.weight[1:], std=0.1)
        self.filters = nn.Linear(SPAN * WIDTH, FILTERS)
        self.outcomes = nn.Sequential(nn.Dropout(0.3), nn.Linear(FILTERS, outcomes))

    def forward(self, lines: Tensor) -> Tensor:
        """(lines, tokens), padded with 0, to the logits of each outcome."""
        runs = nn.functional.pad(lines, (SPAN - 1, 0)).unfold(1, SPAN, 1)
        found = self.filters(self.tokens(runs).flatten(2)).relu()
        return self.outcomes(torch.where(lines[..., None] > 0, found, 0).amax(1)).float()
