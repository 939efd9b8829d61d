"""Scores commentary beside its baselines: metrics, intervals and examples."""
