"""Which of a player's lines could be said again, over another game. The rules know English."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence, Set

LEAST_WORDS = 5
SPACELESS = r"\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff"  # scripts, as a regular expression's ranges

_WORD = re.compile(r"[^\W_]+(?:['\u2019]\w+)?")
_HOUSEKEEPING = re.compile(
    r"\b(?:welcome (?:back|to (?:another|my|our|the (?:stream|channel|show)|episode|part))"
    r"|(?:hey|hi|hello|welcome|what(?:'s| is) (?:up|going on)|good morning),? (?:there,? )?"
    r"(?:guys|every(?:one|body)|folks|chat|all|people|ladies|gamers|(?:you)?tubers|friends)"
    r"|how(?:'s| is) it going|how(?:'re| are) (?:you|ya)(?: guys| all)? doing|viewers?"
    r"|ladies and gentlemen|my name(?: is|'s)|thank.{0,40} for the \$\d+"
    r"|(?:thanks?|thank you)(?: \w+){0,3} for (?:watching|the (?:sub|follow|raid|bits|donation))"
    r"|see (?:you|ya)(?: \w+){0,2} (?:next|later|soon|in the)|bye|goodbye|until next time"
    r"|hope you(?: \w+)? enjoy\w*|subscrib\w+|(?:leave|drop|smash|hit) (?:a|that|the) like"
    r"|in the (?:description|comments?)|comments? (?:below|section)|notifications?"
    r"|sponsor\w*|brought to you by|(?:promo|discount|use|coupon) code|free trial|percent off"
    r"|patreon|merch|donat\w+|twitch|twitter|youtube|discord|(?:my|the|our) channel"
    r"|on (?:the )?stream|live ?stream|streaming"
    r"|episodes?|videos?(?! ?game)|recording|dot com)\b|\.com\b|https?:|% off",
    re.I,
)
_DANGLING = re.compile(
    r"\b(?:a|an|the|and|but|or|because|if|of|my|your|our|their|i|i'm|we're|i'll|gonna|than|uh|um)$"
)
_SENTENCE = re.compile(r"[^a-z].*[.!?\u3002\uff01\uff1f]\W*")
_LATER_WORD = re.compile(r"(?<=[\w,] )\w{2,}")  # one that does not open a sentence
_SPACELESS = re.compile(f"[{SPACELESS}]")


def spelling(text: str) -> str:
    """Equal for lines that differ only in case and punctuation."""
    return " ".join(_WORD.findall(text.casefold().replace("\u2019", "'")))


def word_count(text: str) -> int:
    """In a script without spaces, a word is about two characters."""
    return len(text.split()) + len(_SPACELESS.findall(text)) // 2


def is_sayable(text: str) -> bool:
    """Not a fragment, a stammer, a greeting, or talk of the channel and its sponsors."""
    words = spelling(text).split()
    distinct = word_count(" ".join(set(words)))
    is_cut_off = text.endswith((",", "-", "...", "…", ":")) or text.startswith(("...", "…"))
    # A capital at the start, or else no full stop at the end, as in automatic captions.
    is_a_tail = text[:1].islower() and text.endswith((".", "!", "?"))
    return (
        distinct >= max(LEAST_WORDS, 0.6 * len(words))
        and not (is_cut_off or is_a_tail)
        and not _DANGLING.search(" ".join(words[-1:]))
        and not is_housekeeping(text)
    )


def is_housekeeping(text: str) -> bool:
    return bool(_HOUSEKEEPING.search(text.replace("\u2019", "'")))


def which_are_sayable(texts: Sequence[str]) -> list[bool]:
    """Judges one source's lines. If most are whole sentences, the rest count as fragments."""
    whole = [bool(_SENTENCE.fullmatch(text)) for text in texts]
    is_punctuated = 4 * sum(whole) > 3 * len(whole)
    return [is_sayable(t) and (w or not is_punctuated) for t, w in zip(texts, whole, strict=True)]


def passing_names(sources: Iterable[Sequence[str]]) -> set[str]:
    """Names that few of a game's sources use: a guest or a joke, and no part of the game."""
    uses, spread, count = Counter[str](), Counter[str](), 0
    for texts in sources:
        counts = Counter(word for text in texts for word in _LATER_WORD.findall(text))
        uses.update(counts)
        spread.update(counts.keys())
        count += 1
    names = (word for word in uses if word[0].isupper() and uses[word] > uses[word.lower()])
    return {name for name in names if spread[name] < count / 3}


def has_any(text: str, names: Set[str]) -> bool:
    return not names.isdisjoint(re.findall(r"\w+", text))
