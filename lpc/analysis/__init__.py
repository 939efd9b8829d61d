"""Metrics and other pure functions."""
