"""Subtitles as JSON: YouTube's json3, youtube-transcript-api's, and those of Whisper's tools."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from typing import Any

from lpc.errors import SourceError
from lpc.files.text import json_lines, parse_json
from lpc.sources.subtitles.cues import HEAD_CHARACTERS, Cue, style_tag, with_word_times
from lpc.sources.subtitles.spans import spans_of

_KEYS = r'"(?:wireMagic|tStartMs|snippets|segments|systeminfo)"\s*:|"transcription"\s*:\s*\['
_CHUNK = r'"timestamp"\s*:\s*\['
_START = r'"start(?:_time|Time)?"|"timestamp"\s*:\s*"[\d:.,]{3,12} ?-+>? ?\d+:'
_PREAMBLE = r'(?:"(?:task|language|duration)"\s*:[^,{}]{1,40},\s*){0,3}'
_FILE_KEY = r'"(?:video|subtitles|events|file|file_name|path|audio\w*)"\s*:'
# JSON Lines, with a segment on each line. A line that names a file belongs to a manifest.
_SEGMENT_ROW = re.compile(
    rf'(?!.*{_FILE_KEY})(?=.*"start"\s*:)(?=.*"end"\s*:)(?=.*"text"\s*:)\{{.*\}}[ \r]*\n\s*\{{'
)
# Whisper's starts with all its text, which may be longer than the part of a file that is looked at.
_OPENING = re.compile(
    rf'\s*(?:\{{.{{0,8000}}?(?:{_KEYS}|{_CHUNK})|\{{\s*{_PREAMBLE}"text"\s*:\s*"'
    rf'|\[\s*\{{(?=[^{{}}]*(?:{_START}|{_CHUNK}))(?=[^{{}}]*"(?:text|word)"))',
    re.S,
)
# Python writes these for scores that it could not compute, though JSON has no such numbers.
_NOT_A_NUMBER = re.compile(r'(?<=[^\\]":) ?(?:NaN|-?Infinity)(?=\s*[,}])')
LISTS = ("snippets", "segments", "transcription", "chunks", "speakers")
# How much text may lie between two timed words: tools leave out those that they could not time.
SKIP_CHARACTERS = 40

Timed = tuple[float, str]


def is_timed(text: str) -> bool:
    return bool(_OPENING.match(text)) or _is_json_lines(text)


def _is_json_lines(text: str) -> bool:
    return bool(_SEGMENT_ROW.match(text[:HEAD_CHARACTERS].lstrip()))


def parse(text: str) -> list[Cue]:
    if "NaN" in text or "Infinity" in text:
        text = _NOT_A_NUMBER.sub("null", text)
    data = [row for _, row in json_lines(text)] if _is_json_lines(text) else parse_json(text)
    try:
        return list(_cues({"segments": data} if isinstance(data, list) else data))
    except (LookupError, TypeError, ValueError, AttributeError, OverflowError) as error:
        raise SourceError(
            f"an entry lacks its text or its time ({type(error).__name__}: {error})"
        ) from error


def _cues(data: dict[str, Any]) -> Iterator[Cue]:
    if "events" in data:
        yield from _json3(data["events"])
        return
    if isinstance(data.get("output"), dict):  # a hosted model's answer
        data = data["output"]
    entries: list[Any] = next((data[key] for key in LISTS if data.get(key)), [])
    # OpenAI's API lists the words beside the segments, or in their place.
    words = _words(data)
    if words and not entries:
        entries = [{"start": words[0][0], "end": data["words"][-1]["end"], "text": data["text"]}]
    if not entries and all(data.get(key) is None for key in LISTS):
        raise SourceError('no timed text found: it has no "segments", "chunks" or "events"')
    spans, unit = spans_of(entries)
    for entry, (start, end) in zip(entries, spans, strict=True):
        latest = start if end is None else end
        first, last = (bisect_left(words, (time, "")) for time in (start, latest))
        text = _text(entry)
        timed = [(time / unit, word) for time, word in _words(entry)]
        yield with_word_times(start, end, _cut(text, start, timed or words[first:last]))


def _json3(events: list[Any]) -> Iterator[Cue]:
    for event in events:
        if event.get("segs") and not event.get("aAppend"):
            start, length = float(event["tStartMs"]), event.get("dDurationMs")
            has_pens = any("pPenId" in seg for seg in event["segs"])
            words: list[Timed] = []
            for seg in event["segs"]:
                words += [(0, style_tag(seg.get("pPenId")))] if has_pens else []
                words.append(((start + seg.get("tOffsetMs", 0)) / 1000, seg.get("utf8", "")))
            end = None if length is None else (start + length) / 1000
            yield with_word_times(start / 1000, end, words)


def _text(entry: dict[str, Any]) -> str:
    text = entry.get("text", entry.get("word"))
    if not isinstance(text, str):
        raise TypeError(f'"text" is {text!r:.40}')
    return text


def _words(entry: dict[str, Any]) -> list[Timed]:
    if "offsets" in entry:
        tokens = entry.get("tokens") or []
        return [(t["offsets"]["from"], t["text"]) for t in tokens if "offsets" in t]
    words: list[dict[str, Any]] = [
        # faster-whisper's words were tuples.
        {"start": word[0], "word": word[2]} if isinstance(word, list) else word
        for word in entry.get("words") or []
    ]
    return [
        (float(word["start"]), _text(word))
        for word in words
        if isinstance(word.get("start"), int | float)
    ]


def _cut(text: str, start: float, words: Iterable[Timed]) -> Iterator[Timed]:
    """The text, cut where its words are. Those of some tools lack its spaces and punctuation."""
    cut = place = 0
    for time, written in words:
        word = written.strip()
        at = text.find(word, place, place + SKIP_CHARACTERS + len(word))
        if word and at >= 0:
            yield start, text[cut:at]
            start, cut, place = time, at, at + len(word)
    yield start, text[cut:]
