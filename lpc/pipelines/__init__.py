"""The only package that imports Ray: one file a command, and the runtime."""
