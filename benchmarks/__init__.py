"""Benchmarks. Run one as `python -m benchmarks.<name>`; see docs/performance.md."""
