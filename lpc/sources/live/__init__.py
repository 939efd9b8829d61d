"""Logs of games that are still being played."""
