"""Tells a sound's label from spoken words in brackets, by its words and its place in a sentence."""

import re
from collections.abc import Iterator

from lpc.sources.subtitles.cues import CUE_BREAK

_BRACKETS = re.compile(
    r"(?P<square>\[\[[^\[\]]{0,80}\]\]|\[[^\[\]]{0,200}\]|\{[^{}]{0,80}\}|【[^【】]{0,80}】"
    r"|[\uff3b\uff5b\u3014\u3016][^\uff3d\uff5d\u3015\u3017]{0,80}[\uff3d\uff5d\u3015\u3017]"
    r"|[⟦⟨][^⟦⟧⟨⟩]{0,80}[⟧⟩]|<\|[^<>]{0,30}\|>)"
    r"|(?P<round>[(\uff08]{1,2}[^()\uff08\uff09]{1,100}[)\uff09]{1,2})"
    # Not the stars of a censored word.
    r"|(?P<stars>(?<![A-Za-z\d*])[*\uff0a]{1,2}[^*\uff0a]{2,60}[*\uff0a]{1,2}(?![A-Za-z\d*]))"
    # These also hold quotations and songs.
    r"|(?P<quotes>[<«《〈「『\uff1c][^<>«»《》〈〉「」『』\[(]{1,40}[>»》〉」』\uff1e]"
    rf"|(?<!\w)(?P<mark>[#_])[^#_\[({CUE_BREAK}]{{3,40}}(?P=mark)"
    rf"|[♪♫♬♩🎵🎶][^♪♫♬♩🎵🎶\[({CUE_BREAK}]{{3,40}}[♪♫♬♩🎵🎶])"
)
_OPENING = re.compile(r"[\[{【\uff3b\uff5b\u3014\u3016⟦⟨«#_<(\uff08*\uff0a《〈「『\uff1c♪♫♬♩🎵🎶]")
_VOICE = re.compile(
    r"\b(?:(?:laugh|sigh|cheer|cough|gasp|scream|groan|grunt|sniff|sob|sobb|yawn|moan|pant|gulp"
    r"|whisper|scoff|snort|burp|mutter|humm|bleep|beep|clapp)(?:s|ing|ter)?"
    r"|(?:chuckl|giggl|sneez|exhal|inhal|whistl|mumbl|sniffl)(?:es?|ing)|clear\w+ throat"
    r"|inaudible|indistinct\w*|unintelligible|crosstalk|unk|applause"
    r"|risas|rires|aplausos|lacht|смех)\b"
    r"|^(?:苦|爆|大)?笑(?:い|い声|声|聲)?$|^(?:拍手|掌[声聲]|鼓掌|歓声|ため息|叹气|咳嗽?|웃음|박수)$"
    r"|^(?:หัวเราะ|เสียง\S+)$"
)
_NOISE = re.compile(
    r"\b(?:(?:click|bang|crash|creak|knock|ring|buzz|thud|roar|growl|hiss|bark|shout|yell|sing"
    r"|explosion|gunshot|footstep|noise|sound|splash|whoosh|boom|chatter|slam)(?:s|es|ing)?"
    r"|(?:rustl|rumbl|explod|chim|typ|breath)ing|rustles|rumbles|explodes|chimes|opens|closes"
    r"|m[uú]si(?:c|k|ca|que)|музыка|instrumental|bgm|silence|static|gunfire|pause)\b|^speak(?:s|ing)\b"
    r"|^\w{0,4}(?:音[楽乐樂]|[音声聲])$|^(?:음악|เพลง|ดนตรี)$"
)
# Broadcasters write a sound in capitals, with no brackets.
_BARE = re.compile(
    rf"(?<={CUE_BREAK}) ?(?:[A-Z]{{2,20}} ){{0,2}}"
    rf"(?:APPLAUSE|LAUGHTER|LAUGHS|CHEERING|MUSIC)(?: PLAYS| PLAYING)? ?(?={CUE_BREAK}|$)"
)
_SPEAKER = re.compile(r"(?:speaker|spk)[\s_]*(?:\d+|\w|\?)")
# A label describes from outside, and leaves out the small words.
_PERSONAL = re.compile(r"\b(?:i|me|my|we|us|our|you|your|let's|it's|that's)\b")
_ASIDE = re.compile(r"n't\b|^(?:and|but|or|so|because|which|if|not|maybe|just|well|oh|yes|ok)\b")
_SMALL_WORD = re.compile(
    r"\b(?:the|an?|or|and|but|so|of|it|is|was|no|not|too|very|just|if|with|this|that|for|to"
    r"|from|by|still|almost|always|never|keep|stop)\b"
)
# Something and what it does: "keyboard clacking", or as a sentence, "Dog whines."
_ACTION = re.compile(r"[a-z](?<!ly) [a-z]{2,}(?:(?<!th)ing\.?|[^s\W]s\.)$")
_SENTENCE_END = re.compile(r"[.!?。\uff01\uff1f]$")
_RUNS_PAST_SENTENCE = re.compile(rf"[.!?。]\s{{0,40}}{CUE_BREAK}")
_UNFINISHED = re.compile(r"[\w,;'\u2019、\uff0c]")
CONTEXT = 40
MAX_WORDS = 8


def sound_labels(text: str) -> Iterator[tuple[int, int]]:
    """Where they are, in the text of all cues: in cues of one word, a label spans several."""
    place = 0
    while opening := _OPENING.search(text, place):
        found = _BRACKETS.match(text, opening.start())
        place = found.end() if found and _is_label(found) else opening.end()
        if place > opening.end():
            yield opening.start(), place


def bare_labels(text: str) -> list[tuple[int, int]]:
    """Labels in capitals with no brackets. None are found if the speech is in capitals too."""
    labels = [found for found in _BARE.finditer(text) if not _PERSONAL.search(found[0].lower())]
    is_speech = not labels or sum(map(str.isupper, _BARE.sub("", text))) > sum(
        map(str.islower, text)
    )
    return [] if is_speech else [found.span() for found in labels]


def _is_label(found: re.Match[str]) -> bool:
    kind = found.lastgroup
    written = " ".join(found[0][1:-1].strip("()*").split())
    said = written.lower().replace("\u2019", "'")
    if _RUNS_PAST_SENTENCE.search(found[0]):  # these two brackets are not a pair
        return False
    is_sentence = bool(_SENTENCE_END.search(said)) and not written.isupper()
    if kind == "square":
        return not (is_sentence and _PERSONAL.search(said))
    if _SPEAKER.fullmatch(said):
        return True
    if _PERSONAL.search(said) or _ASIDE.search(said):
        return False
    count, has_small_word = len(said.split()), bool(_SMALL_WORD.search(said))
    is_terse = count <= 4 and not has_small_word
    if is_terse and _VOICE.search(said) and not (kind == "quotes" and said.endswith("!")):
        return True
    if is_terse and _NOISE.search(said) and (kind == "round" or count > 1):
        return True
    if is_terse and kind != "quotes" and _ACTION.search(said):
        return True

    above = found.string[max(0, found.start() - CONTEXT) : found.start()]
    below = found.string[found.end() : found.end() + CONTEXT]
    before, after = above.rstrip(), below.lstrip()
    opens_row = not before or bool(above[len(before) :].strip(" "))
    is_whole_cue = (not before or CUE_BREAK in above[len(before) :]) and (
        not after or CUE_BREAK in below[: len(below) - len(after)]
    )
    if kind == "quotes":
        is_tag = found[0][0] == "<" and not is_sentence
        return is_whole_cue and is_terse and (is_tag or bool(_NOISE.search(said)))
    if is_sentence:  # said aside
        return False
    if kind == "round" and written.isupper() and len(written) > 4:
        return True
    is_wordy = count > MAX_WORDS or (has_small_word and not is_whole_cue)
    if is_wordy and not (_NOISE.search(said) or _VOICE.search(said)):
        return False
    follows_words = bool(_UNFINISHED.match(before[-1:]))
    runs_on = after[:1].islower() or after[:1] in set(",.!?")
    if is_whole_cue:
        return not (follows_words and runs_on and has_small_word)
    if follows_words:
        return opens_row and not runs_on
    return kind == "round" or not runs_on
