"""Compares the sources that were found with the dataset, and decides what to read."""
