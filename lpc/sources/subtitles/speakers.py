"""Finds the tags that name a speaker, such as `JOHN:`, and leaves speech such as `Step one:`."""

import re
from collections import Counter
from collections.abc import Iterator

from lpc.sources.subtitles.cues import CUE_BREAK

# Names that could be speech are tags only in a file that has one for this many cues.
CUES_PER_TAG = 20

_TAG = re.compile(
    rf"(?:^|[\n{CUE_BREAK}]|(?=>>)|(?P<inline>(?<=[.!?]) |(?<=[。\uff01\uff1f])))"
    r"[ \t]{0,40}(?P<turn>(?:>>+|[-\u2013\u2014]) ?)?"
    r"(?P<name>(?:(?i:mrs?|ms|dr|st|lt|sgt|capt|prof)\. )?[^\W\d_][\w.'\u2019\u0e31-\u0e4e-]{0,24}"
    r"(?:(?<!\w\w\.) [\w#&.'\u2019-]{1,20}){0,2})"  # it stops where a sentence ends
    r"(?: ?\([^()]{1,40}\))?(?:(?:[ \xa0][ \n]{0,40})?:(?=\s|$)|\uff1a)"
)
_ROLE = re.compile(
    r"(?:(?i:speaker|spk|analyst|caster)|話者|说话人|Narrator|Commentator|Announcer|Host|Interviewer"
    r"|Man|Woman)"
    r"[ _]?(?:#?\d+|(?<=[ _])[A-Za-z]|(?i:unknown))?"
)
# Words with which speech leads up to a colon.
_LEAD_IN = re.compile(
    r"\b(?:step|tip|rule|note|warning|reminder|remember|question|answer|problem|solution|result"
    r"|goal|objective|mission|quest|plan|option|reason|lesson|fact|spoiler|update|news|example"
    r"|hint|score|day|part|round|level|phase|stage|chapter|episode|number|one|two|three|first"
    r"|second|third|next|last|finally|also|so|but|and|now|then|thus|again|ok|okay|well|look"
    r"|listen|wait|yes|no|oh|anyway|honestly|seriously|today|important|bonus|ps|fyi|psa"
    r"|btw|pov|tldr|gta|hp|xp|fps|dps"
    r"|i|we|you|he|she|it|they|this|that|here|is|was|say|says|said|like)\b"
    r"|^第|注意|ステップ|ヒント|提示|[说說は]$",
    re.I,
)


def speaker_tags(text: str) -> Iterator[tuple[int, int]]:
    """Where they are, in the text of all cues."""
    if ":" not in text and "\uff1a" not in text:
        return
    doubtful = []
    for found in _TAG.finditer(text):
        name, turn = found["name"], found["turn"] or ""
        if _ROLE.fullmatch(name):
            yield _span(found)
        elif _LEAD_IN.search(name):
            continue
        elif _is_in_capitals(name) or (turn.startswith(">") and _is_capitalised(name)):
            yield _span(found)
        else:
            doubtful.append(found)
    # Within a row, only a name that also opens one is a speaker's.
    uses = Counter(found["name"] for found in doubtful if found["inline"] is None)
    doubtful = [found for found in doubtful if uses[found["name"]]]
    has_cast = max(uses.values(), default=0) > 1
    tags = []
    for found in doubtful:
        name = found["name"]
        opens_sentence = not text[found.end() : found.end() + 9].lstrip()[:1].islower()
        if _is_capitalised(name):
            is_tag = opens_sentence or uses[name] > 1
        elif name.upper() == name.lower():  # a script without capitals
            is_tag = uses[name] > 1 or (has_cast and " " not in name and len(name) <= 5)
        else:
            is_tag = opens_sentence and uses[name] > 1
        if is_tag:
            tags.append(_span(found))
    # Titles have colons too, so names that never return must open most cues.
    least = text.count(CUE_BREAK) / (CUES_PER_TAG if has_cast else 2)
    if len(tags) > max(1, least):
        yield from tags


def _is_in_capitals(name: str) -> bool:
    return len(name) > 1 and name.removeprefix("Mc").isupper()


def _is_capitalised(name: str) -> bool:
    return name[0].isupper() and not any(word[0].islower() for word in name.split())


def _span(found: re.Match[str]) -> tuple[int, int]:
    return found.start("turn" if found["turn"] else "name"), found.end()
