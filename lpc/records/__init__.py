"""The record types that every layer shares. Times are seconds from the start of the recording."""

from lpc.records.match import Entity, Event, Match, Piece, Timing, Window
from lpc.records.media import SPEECH_RATE, Comment, Commentary, Frame, Line, Sound, Usage
from lpc.records.sources import (
    LEAST_STORED_BYTES,
    SPLITS,
    WHOLE,
    FileInfo,
    Segment,
    Source,
    SourceKind,
    SourceRow,
    Split,
    same_content,
)
from lpc.records.stamps import digest, now

__all__ = [
    "LEAST_STORED_BYTES",
    "SPEECH_RATE",
    "SPLITS",
    "WHOLE",
    "Comment",
    "Commentary",
    "Entity",
    "Event",
    "FileInfo",
    "Frame",
    "Line",
    "Match",
    "Piece",
    "Segment",
    "Sound",
    "Source",
    "SourceKind",
    "SourceRow",
    "Split",
    "Timing",
    "Usage",
    "Window",
    "digest",
    "now",
    "same_content",
]
