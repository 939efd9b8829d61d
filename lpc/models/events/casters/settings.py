"""What the settings of all casters share."""

import math

from pydantic import Field, PositiveInt

from lpc.settings import TrainSettings

WARM_UP_SHARE, DECAY_SHARE = 0.02, 0.6


class CasterSettings(TrainSettings):
    clip_norm: float | None = Field(1.0, gt=0)
    most_tokens: PositiveInt = 96
    """In a line."""
    enough_steps: PositiveInt = 3500
    """No new epoch begins after this many steps, so a large dataset gets fewer of them."""

    def last_step(self, steps_an_epoch: int) -> int:
        enough = math.ceil(self.enough_steps / steps_an_epoch) * steps_an_epoch
        return min(super().last_step(steps_an_epoch), enough)

    def rate_at(self, step: int, last_step: int) -> float:
        """It rises at the start, stays level, and then falls in a line to nothing."""
        rising, falling = (step + 1) / WARM_UP_SHARE, (last_step - step) / DECAY_SHARE
        return super().rate_at(step, last_step) * min(last_step, rising, falling) / last_step
