"""Bytes to records: finding sources, and reading their frames and lines."""
