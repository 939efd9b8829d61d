"""The one training loop, its data and its checkpoints. None of it needs Ray."""
