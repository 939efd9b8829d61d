"""`python -m tests.training.two_workers FOLDER RANK`: one of two workers, for each pickled job."""

import pickle
import sys
from pathlib import Path

import torch
import torch.distributed as dist

folder, rank = Path(sys.argv[1]), int(sys.argv[2])
torch.set_num_threads(1)
dist.init_process_group("gloo", (folder / "meeting").as_uri(), rank=rank, world_size=2)
for job in pickle.loads((folder / "jobs").read_bytes()):
    job.fit(torch.device("cpu"))
    dist.barrier()
