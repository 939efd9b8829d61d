"""One file for each command: its function, and the type of its result."""
