"""Limits on input, far above real use. Past one, a source is refused before it costs much."""

TEXT_BYTES = 128 * 2**20  # a subtitle file, log or manifest, once unpacked
IMAGE_BYTES = 256 * 2**20
PIXELS = 8192 * 8192  # in a frame or an image
NESTING = 100  # of XML. The JSON parsers stop at about 1,000.
RECORDING_SECONDS = 200 * 3600
MATCH_SECONDS = 48 * 3600
ALIGNMENT_CELLS = 10**8  # half-minutes of a match, times seconds of it and its recording together
