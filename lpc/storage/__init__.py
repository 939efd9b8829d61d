"""Where lpc keeps things: locations, datasets and runs."""
