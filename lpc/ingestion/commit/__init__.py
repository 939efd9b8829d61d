"""Collects the parts that the stages made, and writes whole sources into their shards."""
