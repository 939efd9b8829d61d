"""All the state of a training in one safetensors file, so that saving it is atomic."""

import json
from dataclasses import asdict, dataclass, field
from typing import Any

import safetensors.torch
import torch
from torch import Tensor

from lpc.files.location import Location
from lpc.models.network import Network, tensor_bytes


@dataclass
class Position:
    """How far training has come."""

    epoch: int = 0
    step: int = 0  # within the epoch
    loss_sum: float = 0.0
    loss_count: float = 0.0
    best_epoch: int | None = None
    history: list[dict[str, float]] = field(default_factory=list)  # one entry an epoch


@dataclass
class State:
    model: Network
    optimizer: torch.optim.Optimizer
    scaler: torch.amp.GradScaler
    position: Position = field(default_factory=Position)
    best: dict[str, Tensor] = field(default_factory=dict)

    def save(self, file: Location) -> None:
        notes = json.dumps({"position": asdict(self.position), "scaler": self.scaler.state_dict()})
        tensors = {"notes/json": torch.frombuffer(bytearray(notes.encode()), dtype=torch.uint8)}
        sections = {"model": self.model.weights(), "best": self.best}
        sections |= self.optimizer.state_dict()["state"]
        for section, values in sections.items():
            tensors |= {f"{section}/{name}": tensor for name, tensor in values.items()}
        file.write_bytes(tensor_bytes(tensors))

    def restore(self, file: Location) -> None:
        sections: dict[str, dict[str, Any]] = {}
        for key, tensor in safetensors.torch.load(file.read_bytes()).items():
            section, name = key.split("/", 1)
            sections.setdefault(section, {})[name] = tensor
        notes = json.loads(sections.pop("notes")["json"].numpy().tobytes())
        self.position = Position(**notes["position"])
        self.scaler.load_state_dict(notes["scaler"])
        self.model.set_weights(sections.pop("model"))
        self.best = sections.pop("best", {})
        parameters = list(self.model.parameters())
        moments = {
            int(index): {
                name: _laid_out_as(parameters[int(index)], t) for name, t in values.items()
            }
            for index, values in sections.items()
        }
        self.optimizer.load_state_dict({**self.optimizer.state_dict(), "state": moments})


def _laid_out_as(parameter: Tensor, moment: Tensor) -> Tensor:
    """Fused Adam walks raw memory, so a channels-last weight needs channels-last moments."""
    return torch.empty_like(parameter).copy_(moment) if moment.shape == parameter.shape else moment
