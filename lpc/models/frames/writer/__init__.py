"""`frame-writer`: a vision-language model words each line, and the picture checks it."""

from lpc.models.frames.writer.model import FrameWriter

__all__ = ["FrameWriter"]
