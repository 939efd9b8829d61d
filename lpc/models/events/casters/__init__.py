"""Models that write one line for one event, and learn which events get a line."""
