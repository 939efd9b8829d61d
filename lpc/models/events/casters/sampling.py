"""Draws tokens by given random numbers, so that a line does not depend on its batch."""

from torch import Tensor

# A token with less than this share of the likeliest one's probability is never drawn. A small
# model's rarest tokens are where it stops making sense.
LEAST_SHARE = 0.003


def draw(logits: Tensor, chances: Tensor, temperature: float) -> Tensor:
    """A token for each row of `logits`. `chances` has a number from 0 to 1 for each."""
    logits = logits.float()
    shares = ((logits - logits.amax(-1, keepdim=True)) / temperature).exp_()
    totals = shares.masked_fill_(shares < LEAST_SHARE, 0).cumsum_(-1)
    # Counted from the top, so that a chance of 0 cannot pick a token that has no share.
    return (totals < totals[:, -1:] * (1 - chances[:, None]).clamp(min=1e-6)).sum(-1)


def finished(lines: Tensor, end: int) -> list[list[int]]:
    """Each row up to its `end`. One that was cut off gives nothing."""
    return [line[: line.index(end) + 1] if end in line else [] for line in lines.tolist()]
