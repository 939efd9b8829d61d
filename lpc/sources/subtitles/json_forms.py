"""Subtitles as JSON: YouTube's json3, youtube-transcript-api's, and Whisper's."""

import re
from collections.abc import Iterator
from typing import Any

from lpc.errors import SourceError
from lpc.sources.subtitles.cues import Cue, with_word_times
from lpc.storage.text import parse_json

_KEYS = "wireMagic|tStartMs|snippets|segments"
# Whisper's starts with all its text, which may be longer than the part of a file that is looked at.
OPENING = re.compile(
    rf'\s*(?:\{{.{{0,8000}}?"(?:{_KEYS})"\s*:|\{{\s*"text"\s*:\s*"|\[\s*\{{(?=[^{{}}]*"start")'
    r'(?=[^{}]*"text"))',
    re.S,
)


def parse(text: str) -> list[Cue]:
    data = parse_json(text)
    try:
        if isinstance(data, dict) and "events" in data:
            return list(_json3(data["events"]))
        entries = data if isinstance(data, list) else data.get("snippets", data.get("segments"))
        if entries is None:
            raise SourceError('no timed text found: it has no "segments", "snippets" or "events"')
        return list(map(_segment, entries))
    except (LookupError, TypeError, ValueError, AttributeError, OverflowError) as error:
        raise SourceError(
            f"an entry lacks its text or its time ({type(error).__name__}: {error})"
        ) from error


def _json3(events: list[Any]) -> Iterator[Cue]:
    for event in events:
        if event.get("segs") and not event.get("aAppend"):
            start, length = float(event["tStartMs"]), event.get("dDurationMs")
            words = [
                ((start + own.get("tOffsetMs", 0)) / 1000, own.get("utf8", ""))
                for own in event["segs"]
            ]
            end = None if length is None else (start + length) / 1000
            yield with_word_times(start / 1000, end, words)


def _segment(entry: dict[str, Any]) -> Cue:
    start = float(entry["start"])
    end = entry.get("end", start + float(entry["duration"]) if "duration" in entry else None)
    words, said = [], start
    for word in entry.get("words") or []:
        said = float(word.get("start", said))
        words.append((said, f" {word.get('word', word.get('text'))}"))
    # Some tools leave out the words that they could not time, or cut words at other places.
    if "".join(text for _, text in words).split() != entry["text"].split():
        words = [(start, entry["text"])]
    return with_word_times(start, None if end is None else float(end), words)
