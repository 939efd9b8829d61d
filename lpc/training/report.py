"""What a training tells whoever runs it."""

from typing import NamedTuple


class Report(NamedTuple):
    """How far a training has come."""

    share: float  # of the most steps that it may take
    history: list[dict[str, float]]  # each epoch's losses
    has_new_checkpoint: bool = False  # only the first worker writes them
