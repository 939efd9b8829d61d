"""Ray's own video pipeline, as its documentation has it: `python -m ... ENCODER FOLDER OUT`."""

import os
import sys
from typing import Any

from lpc.encoders.hub import pin, preprocessing
from lpc.execution import runtime
from lpc.execution.runtime import quieten


class EagerEncoder:
    def __init__(self, name: str) -> None:
        import torch
        from transformers import AutoModel

        torch.set_num_threads(os.cpu_count() or 1)  # or the encoder would idle a core
        self.model = AutoModel.from_pretrained(name).eval()
        processor = preprocessing(pin(name))
        keys = "image_mean", "image_std"
        self.normalisation = [torch.tensor(processor[key]).view(3, 1, 1) for key in keys]

    def __call__(self, batch: dict[str, Any]) -> dict[str, Any]:
        import torch

        mean, std = self.normalisation
        images = (torch.tensor(batch["frame"]).permute(0, 3, 1, 2) / 255 - mean) / std
        with torch.inference_mode():
            output = getattr(self.model, "get_image_features", self.model)(images)
        return {**batch, "embedding": output.pooler_output.flatten(1).numpy()}


def main(encoder: str, folder: str, out: str) -> None:
    with runtime.connected():
        import ray.data

        quieten("ray.data")
        frames = ray.data.read_videos(folder, fps=1, resize=(224, 224))
        actor = ray.data.ActorPoolStrategy(size=1)
        options = {"batch_size": 16, "compute": actor, "num_cpus": 1}
        frames.map_batches(EagerEncoder, fn_constructor_args=[encoder], **options).write_parquet(
            out
        )


if __name__ == "__main__":
    main(*sys.argv[1:])
