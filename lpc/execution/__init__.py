"""The only package that imports Ray: the runtime, and the wiring of each pipeline."""
