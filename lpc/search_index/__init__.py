"""Finds moments in a dataset: by what was said, what happened, and what was on screen."""
