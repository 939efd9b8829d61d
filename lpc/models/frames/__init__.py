"""Models that commentate from what is on screen."""
