"""This process's place among the data-parallel workers. Without a process group it is alone."""

from dataclasses import dataclass

import torch.distributed as dist
from torch import Tensor


@dataclass(frozen=True)
class Group:
    rank: int = 0
    size: int = 1

    @classmethod
    def current(cls) -> Group:
        return cls(dist.get_rank(), dist.get_world_size()) if dist.is_initialized() else cls()

    def total(self, value: Tensor) -> Tensor:
        if self.size > 1:
            value = value.clone()
            dist.all_reduce(value)
        return value
