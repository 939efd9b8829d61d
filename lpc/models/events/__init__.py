"""Models that commentate from an event log."""
