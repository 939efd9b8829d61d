"""The record types that every layer shares. Times are seconds from the start of the recording."""

from lpc.records.match import Entity, Event, Match, Piece, Timing, Window
from lpc.records.media import (
    ANALYST,
    CASTER,
    SPEECH_RATE,
    Chapter,
    Comment,
    Commentary,
    Frame,
    Line,
    Sound,
    Usage,
)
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
    "ANALYST",
    "CASTER",
    "LEAST_STORED_BYTES",
    "SPEECH_RATE",
    "SPLITS",
    "WHOLE",
    "Chapter",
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
