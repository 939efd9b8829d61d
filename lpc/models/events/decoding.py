"""Beam search and sampling for a batch of windows at once, with repetition blocked."""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor

from lpc.models.events.settings import EventSettings
from lpc.models.events.vocabulary import END, FIRST_SLOT, FIRST_TIME, FIRST_WORD, PAD, START

TOP_K = 20
NAME_GAP = 8  # tokens
OVERRUN_PRICE = 0.1  # nats, for each token by which a line is too long

# (history as (windows, beams, length), state) -> log-probabilities of the next token, and a state
# whose tensors are (layers, windows * beams, width).
NextToken = Callable[[Tensor, Any], tuple[Tensor, Any]]


def time_bins(tokens: Tensor) -> Tensor:
    """The latest time token at each place, as a time bin; -1 before the first."""
    is_time = (tokens >= FIRST_TIME) & (tokens < FIRST_SLOT)
    return torch.where(is_time, tokens - FIRST_TIME, -1).cummax(-1).values


def decode(step: NextToken, banned: Tensor, settings: EventSettings) -> list[list[int]]:
    """`banned` is (windows, words). The result for a window does not depend on the others."""
    windows, words = banned.shape
    beams = settings.beam_size if settings.decoding == "beam" else 1
    device = banned.device
    history = torch.full((windows, beams, 1), START, device=device)
    totals = torch.full((windows, beams), -torch.inf, device=device)
    totals[:, 0] = 0
    lengths = torch.zeros(windows, beams, device=device)
    finished = torch.zeros(windows, beams, dtype=torch.bool, device=device)
    first_beam = torch.arange(windows, device=device)[:, None] * beams
    chance = torch.Generator(device).manual_seed(settings.seed)
    state = None
    while history.shape[-1] <= settings.most_tokens and not finished.all():
        scores, state = step(history, state)
        scores = _constrained(scores.masked_fill(banned[:, None], -torch.inf), history, settings)
        # A finished beam goes on with padding, at no cost.
        scores[finished] = -torch.inf
        scores[..., PAD] = torch.where(finished, 0.0, -torch.inf)
        lengths = lengths + ~finished
        if settings.decoding == "sample":
            best, tokens = scores[:, 0].topk(min(TOP_K, words))
            odds = (best / settings.temperature).softmax(-1)
            chosen = tokens.gather(1, torch.multinomial(odds, 1, generator=chance))
        else:  # by the mean, or the shortest text would always win
            candidates = totals[..., None] + scores
            chosen = (candidates / lengths[..., None]).flatten(1).topk(beams).indices
            totals = candidates.flatten(1).gather(1, chosen)
        parents, tokens = chosen // words, chosen % words
        lengths = lengths.gather(1, parents)
        finished = finished.gather(1, parents) | (tokens == END) | totals.isinf()
        history = torch.cat([history.take_along_dim(parents[..., None], 1), tokens[..., None]], -1)
        state = tuple(part[:, (parents + first_beam).flatten()] for part in state)
    return list(history[:, 0, 1:].tolist())


def _constrained(scores: Tensor, history: Tensor, settings: EventSettings) -> Tensor:
    times = torch.arange(FIRST_SLOT - FIRST_TIME, device=scores.device)
    scores[..., FIRST_TIME:FIRST_SLOT].masked_fill_(
        times <= time_bins(history)[..., -1:], -torch.inf
    )
    if settings.slots and settings.line_tokens:
        now = time_bins(history)
        length = (now == now[..., -1:]).sum(-1, keepdim=True)  # of the line being written
        # A bare name is the likeliest line of all, and a ramble the likeliest continuation.
        too_short = (length <= settings.line_tokens) & (now[..., -1:] >= 0)
        scores[..., END:FIRST_SLOT].masked_fill_(too_short, -torch.inf)
        scores[..., FIRST_SLOT:] -= OVERRUN_PRICE * (length - 2 * settings.line_tokens).clamp(min=0)
        # Nor may the line be filled with names: none comes twice running, or next to another.
        is_name = (history >= FIRST_SLOT) & (history < FIRST_WORD)
        scores.scatter_(-1, (history * is_name)[..., -NAME_GAP:], -torch.inf)
        scores[..., FIRST_SLOT:FIRST_WORD].masked_fill_(is_name[..., -1:], -torch.inf)
    size = settings.no_repeat
    if size and history.shape[-1] >= size:
        runs = history.unfold(-1, size, 1)  # (windows, beams, runs, size)
        ending = history[..., None, history.shape[-1] - size + 1 :]
        would_repeat = (runs[..., :-1] == ending).all(-1)
        scores.scatter_(-1, torch.where(would_repeat, runs[..., -1], PAD), -torch.inf)
    return scores
