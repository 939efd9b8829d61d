"""What is never said: profanity, and the words that the user asks lpc to avoid."""

import re
import unicodedata
from dataclasses import dataclass
from functools import cache

from lpc.language.sayable import SPACELESS

BLEEP = "bleep"

# Each is matched as a whole word. Every list always applies, since an archive may be in any
# language, so none has a word that is innocent in another of them.
PROFANITY = {
    "en": (
        r"\w*(?:fuck|bitch)\w* (?:bull|horse|dip|bat|ape|dog|chicken)?shit(?!ake)\w* cunts? "
        r"(?:dumb|jack|bad|smart|fat|kick)?ass(?:es|ed|holes?|hats?)? arse(?:d|s|holes?)? "
        r"(?:god)?dam(?:n|mit)(?:ed|it|s)? crap(?:py|s|ped|ping)? piss(?:ed|es|ing|y)? bastards? "
        r"(?-i:dicks?|DICKS?) dickheads? cock(?:s|suckers?)? pricks? puss(?:y|ies) tit(?:s|ties) "
        r"twats? wank\w* bollocks bugger(?:ed|s)? slut(?:s|ty)? whores? douche(?:bag)?s? cum "
        r"nigg(?:er|a)s? fag(?:got)?s? retard(?:ed|s)? trann(?:y|ies) kikes? spics? "
        r"(?:the|bloody|as|to|like)\shell hell\s(?:yeah|yes|no|of) wtf stfu fck\w* "
        r"[a-z]{1,3}\*+[a-z]{1,4} [a-z]{1,2}\*{2,} \[\s*__\s*\]"
    ),
    "de": r"\w*scheiss\w* arsch(?:loch|löcher)? fick(?:en|t|er)? fotzen? wichser\w* "
    r"huren?(?:sohn)? verdammt\w* kacke",
    "es": r"mierdas? jod(?:er|id[oa]s?) put[oa]s? coño cabr[oó]n(?:es)? gilipollas carajo "
    r"pendej[oa]s? ching(?:a|ar|ad[oa]s?)",
    "fr": r"merd(?:e|es|ique) putains? putes? conn(?:ard|asse|erie)s? salopes? encul\w+ bordel "
    r"foutre chier",
    "it": r"cazz\w+ merda stronz\w+ vaffanculo puttan\w+ coglion\w+ minchia",
    "ja": "クソ 糞 くそ ちくしょう 畜生 死ね",
    "ko": "씨발 개새끼 병신 존나 지랄",
    "nl": r"kut godver\w* verdomme klootzak\w* hoeren",
    "pl": r"\w*(?:kurw|pierdol)\w* (?:za)?jeban\w+ chuj\w* gówn\w+",
    "pt": r"merdas? porra caralho put[ao]s? fod(?:a|er|id[oa]|eu) bosta buceta",
    "ru": r"бля(?:[дт]\w*)? \w*пизд\w* (?:на|по|о)?ху[йяеё]\w* (?:за|у|вы)?[её]б[ао]\w+ сук[аи]",
    "zh": "他妈的 他媽的 傻逼 卧槽 操你 狗屎",
}
_SPACELESS = re.compile(rf"[{SPACELESS}\uac00-\ud7af]")  # Korean joins its particles to a word


@dataclass(frozen=True)
class Censor:
    pattern: re.Pattern[str]

    def allows(self, text: str) -> bool:
        return not self.pattern.search(_plain(text))

    def bleeped(self, text: str) -> str:
        return self.pattern.sub(BLEEP, _plain(text))


@cache
def censor_for(avoided: tuple[str, ...], allows_profanity: bool) -> Censor:
    words = [] if allows_profanity else " ".join(PROFANITY.values()).split()
    words += map(_inflected, avoided)
    spaced = "|".join(word for word in words if not _SPACELESS.search(word)) or "(?!)"
    whole = rf"(?<![^\W_])(?:{spaced})(?![^\W_])"
    return Censor(re.compile("|".join([whole, *filter(_SPACELESS.search, words)]), re.I))


def _plain(text: str) -> str:
    return unicodedata.normalize("NFKC", text).replace("\u2019", "'").replace("ß", "ss")


def _inflected(phrase: str) -> str:
    """A pattern for a phrase, with the regular English endings of its last word."""
    *first, last = map(re.escape, _plain(phrase).split())
    if len(last) > 3 and last.endswith("s") and not last.endswith("ss"):
        last = last[:-1]
    forms = [f"{last}(?:e?s|ed|ing)?"]
    if last.isalpha():
        forms += {
            "e": [f"{last}d", f"{last[:-1]}ing"],
            "y": [f"{last[:-1]}ie[sd]"],
        }.get(last[-1].lower(), [f"{last}{last[-1]}(?:ed|ing)"])
    return r"[\s-]+".join([*first, f"(?:{'|'.join(forms)})"])
