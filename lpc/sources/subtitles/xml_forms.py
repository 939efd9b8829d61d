"""Subtitles as XML: YouTube's srv1 to srv3, and TTML, which is also called DFXP.

pysubs2 reads no TTML times in ticks or frames, which streaming services use. Hence this reader.
"""

import re
from collections.abc import Iterator
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers.expat import ExpatError, ParserCreate

from lpc.errors import SourceError
from lpc.files.text import parse_seconds
from lpc.limits import NESTING
from lpc.sources.subtitles.cues import Cue, style_tag, with_word_times

OPENING = re.compile(r"\s*(?:<[?!][^>]*>[\]>\s]*){0,20}<(?:\w+:)?(?:tt|transcript|timedtext)[\s>]")
_NOT_STYLE = ("begin", "end", "dur", "id")

Words = Iterator[tuple[float, str]]


def parse(text: str) -> list[Cue]:
    if "<!ENTITY" in text:
        raise SourceError("it defines XML entities, which subtitles have no need of")
    try:
        root = _tree(text.lstrip())
        return list(Ttml(root).cues() if root.tag == "tt" else _youtube(root))
    except ExpatError as error:
        raise SourceError(f"it is not valid XML, or is cut off ({error})") from error
    except (ValueError, LookupError, ArithmeticError) as error:
        raise SourceError(f"a time is missing or cannot be read: {error}") from error


def _tree(text: str) -> Element:
    """Without namespaces, whose prefixes vary and are not always declared."""
    builder, parser, opened = TreeBuilder(), ParserCreate(), list[str]()

    def start(name: str, attributes: dict[str, str]) -> None:
        if len(opened) > NESTING:
            raise SourceError(f"it is nested past the limit of {NESTING} levels")
        opened.append(name.rpartition(":")[2])
        builder.start(opened[-1], {key.rpartition(":")[2]: v for key, v in attributes.items()})

    parser.StartElementHandler, parser.CharacterDataHandler = start, builder.data
    parser.EndElementHandler = lambda _: builder.end(opened.pop())
    parser.Parse(text, True)
    return builder.close()


def _youtube(root: Element) -> Iterator[Cue]:
    for cue in (element for element in root.iter() if element.tag in ("p", "text")):
        if cue.get("a") or cue.get("append"):
            continue
        keys, unit = (("start", "dur"), 1) if "start" in cue.attrib else (("t", "d"), 1000)
        start = float(cue.attrib[keys[0]]) / unit
        end = start + float(cue.attrib[keys[1]]) / unit if keys[1] in cue.attrib else None
        words = [(start, cue.text or "")]
        for word in cue:  # their times count from their paragraph's
            written = "\n" if word.tag == "br" else "".join(word.itertext())
            if "p" in word.attrib:  # its pen
                written = f"{style_tag(word.get('p'))}{written}</c>"
            words.append((start + float(word.get("t", 0)) / 1000, written + (word.tail or "")))
        yield with_word_times(start, end, words)


class Ttml:
    def __init__(self, root: Element) -> None:
        self.root = root
        faster, slower = map(float, root.get("frameRateMultiplier", "1 1").split())
        fps = float(root.get("frameRate", 30)) * faster / slower
        ticks = float(root.get("tickRate", fps if "frameRate" in root.attrib else 1))
        self.units = {"h": 3600, "m": 60, "s": 1, "ms": 1e-3, "f": 1 / fps, "t": 1 / ticks}
        # Times count from the parent's start. Many writers ignore that, and give themselves away
        # with a child that would then start after its parent has ended.
        self.is_relative = not any(
            self._seconds(parent.attrib["begin"]) + self._seconds(child.attrib["begin"])
            >= self._seconds(parent.attrib["end"])
            for parent in root.iter()
            for child in parent
            if {"begin", "end"} <= parent.attrib.keys() and "begin" in child.attrib
        )

    def cues(self) -> Iterator[Cue]:
        for body in self.root.iterfind("body"):
            yield from self._within(body, 0, None)

    def _within(self, element: Element, origin: float, limit: float | None) -> Iterator[Cue]:
        start, end = self._span(element, origin, limit)
        if element.tag == "p":
            yield with_word_times(start, end, list(self._words(element, start)))
            return
        for child in element:
            for cue in self._within(child, start, end):
                yield cue
                if element.get("timeContainer") == "seq":
                    start = cue.end or start

    def _words(self, element: Element, start: float) -> Words:
        yield start, "\n" if element.tag == "br" else element.text or ""
        for child in element:
            # Ruby text is a reading printed above a word.
            if child.tag in ("span", "br") and child.get("ruby") not in ("text", "delimiter"):
                style = {key: value for key, value in child.items() if key not in _NOT_STYLE}
                yield start, style_tag(style) if style else ""
                yield from self._words(child, self._span(child, start, None)[0])
                yield start, "</c>" if style else ""
            yield start, child.tail or ""

    def _span(
        self, element: Element, origin: float, limit: float | None
    ) -> tuple[float, float | None]:
        base = origin if self.is_relative else 0
        start = (
            base + self._seconds(element.attrib["begin"]) if "begin" in element.attrib else origin
        )
        if "end" in element.attrib:
            return start, base + self._seconds(element.attrib["end"])
        return start, start + self._seconds(
            element.attrib["dur"]
        ) if "dur" in element.attrib else limit

    def _seconds(self, typed: str) -> float:
        if counted := re.fullmatch(r"([\d.]+)(h|ms|m|s|f|t)", typed.strip()):
            return float(counted[1]) * self.units[counted[2]]
        if typed.count(":") == 3:
            clock, _, frames = typed.rpartition(":")
            return parse_seconds(clock) + float(frames) * self.units["f"]
        return parse_seconds(typed)
