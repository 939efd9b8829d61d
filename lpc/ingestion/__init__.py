"""Sources to a dataset: plan what to read, run the stages, commit, and settle the splits."""
