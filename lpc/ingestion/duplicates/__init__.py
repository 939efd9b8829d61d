"""Finds the sources that are copies of each other, so that they share a split."""
