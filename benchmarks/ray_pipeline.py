"""Ray's own video pipeline, as its documentation would have it: `python -m ... FOLDER OUT`."""

import os
import sys
from typing import Any

from lpc.execution import runtime
from lpc.execution.runtime import quieten


class EagerResNet:
    def __init__(self) -> None:
        import torch
        from transformers import AutoModel

        torch.set_num_threads(os.cpu_count() or 1)  # or the encoder would idle a core
        self.model = AutoModel.from_pretrained("microsoft/resnet-50").eval()

    def __call__(self, batch: dict[str, Any]) -> dict[str, Any]:
        import torch

        mean = torch.tensor([0.485, 0.456, 0.406]).view(3, 1, 1)
        std = torch.tensor([0.229, 0.224, 0.225]).view(3, 1, 1)
        images = (torch.tensor(batch["frame"]).permute(0, 3, 1, 2) / 255 - mean) / std
        with torch.inference_mode():
            return {**batch, "embedding": self.model(images).pooler_output.flatten(1).numpy()}


def main(folder: str, out: str) -> None:
    with runtime.connected():
        import ray.data

        quieten("ray.data")
        frames = ray.data.read_videos(folder, fps=1, resize=(224, 224))
        actor = ray.data.ActorPoolStrategy(size=1)
        frames.map_batches(EagerResNet, batch_size=16, compute=actor, num_cpus=1).write_parquet(out)


if __name__ == "__main__":
    main(*sys.argv[1:])
