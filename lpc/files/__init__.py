"""Paths on a disk or on S3, and the text in them."""
