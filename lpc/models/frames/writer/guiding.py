"""How a small model is led to a player's line, in two steps.

It cannot follow instructions, and it copies any text that it is given, but it finishes a sentence
well. So it first finishes a few sentences about what it sees. The subjects that the encoder
confirms, and the encoder's own best sights, then open a line, which the model finishes with a
player's reaction: "Oh, a bridge. I wonder" becomes "... what's on the other side."
"""

import random
import re
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from lpc.commentary.writer import Candidate
from lpc.language.drafts import key_words, lines_in
from lpc.language.sayable import spelling, word_count
from lpc.models.frames.writer.check import Fit
from lpc.models.frames.writer.drafting import Draft
from lpc.models.frames.writer.sights import SIGHTS, THINGS, WORDINGS
from lpc.models.language import Prompt
from lpc.models.language.base import estimated_usage, labelled, quoted
from lpc.models.language.briefing import TEMPERATURE

PROMPT = "You are playing this game. Say what you see, in one short sentence."
LOOKS = ("I've found", "I'm looking at", "I can see", "Oh, there's")
READING = 'It says "'
REACTIONS = ("Let's", "I wonder", "I hope", "Maybe I can", "I think I'll")
PERSONA = "You are {0}. Speak as {0} would. Rewrite this in your own voice: {1}"
# The words of a caption, which a player has no use for.
UNSAID = (
    r"(?:screen|screenshot|picture|image|photo|video|game|minecraft|mine?c|\d|cartoon|background"
    r"|foreground|computer|scene|text|pixel\w*|character|model|center|virtual|animated|digital"
    r"|view|display|monitor|grid)s?"
)
LOOK_TOKENS, REACTION_TOKENS, PERSONA_TOKENS = 12, 9, 20
MOST_WORDS = 12
# The model's subject must fit as well as the sight of this rank.
RIVAL_SIGHT = 8
# What it is worth, on the scale of `Fit.strength`, that both models name a thing.
AGREEMENT = 0.008
# What is held against a sight that only one model sees, if it is a thing or a deed, and again if it
# is less than clear. Of an unclear frame, it is safest to say what it is made of.
DOUBT, CLEAR = 0.012, 0.085
# For the sake of a new subject, a line gives up no more merit than this.
VARIETY = 0.015
# A subject is not taken up again within this many lines, unless it has been quiet for this long.
RECENT_LINES, QUIET_SECONDS = 6, 4
SUBJECTS_TRIED = 3
_WHERE = re.compile(r" (?:in|on|at|to|from) the (?:middle|left|right|top|bottom|corner|front)\b.*")
_VAGUE = re.compile(r"^(?:a way|a new|out) |  |\b(?:that|mine\w*|item|stuff|things?)\b", re.I)
_DENIAL = re.compile(r"\b(?:not|no|nah|never)\b|n't\b", re.I)
_EMPTY_REACTION = re.compile(
    r"\b(?:you|minecraft|game|can't|use it|make it)\b|what (?:it|that|this)(?:'s| is| has)\b"
    r"|\bfind (?:it|out)\W*$"
)


class Subject(NamedTuple):
    phrase: str
    kind: str  # a key of `WORDINGS`
    fit: Fit
    merit: float
    reading: str = ""  # text on screen that bears it out


def guided(draft: Draft) -> Iterator[Candidate]:
    moment = draft.moment
    settings = draft.context.settings
    # A file's name is left out, since this model would go on to say it.
    known = {
        "The game": settings.game or draft.context.timeline.game,
        "The video": settings.title,
        "This has just happened": draft.events,
    }
    looking = Prompt(
        "\n".join([*labelled(known), PROMPT]),
        most_tokens=LOOK_TOKENS,
        pictures=(moment.picture.image,),
        openers=(*LOOKS, READING),
        is_one_sentence=True,
        doubted=READING,
        unsaid=UNSAID,
    )
    if not (answers := draft.ask(looking, needs_sentence=False)):  # a dry run, of both steps
        draft.context.answers.count(estimated_usage(replace(looking, pictures=())))
        return
    sights = _sights(draft, key_words(" ".join(answers[: len(LOOKS)])))
    noticed = _noticed(draft, answers, sights)
    subjects = [subject for subject in sights[:RIVAL_SIGHT] if subject.fit.holds] + noticed
    if moment.is_alone and not subjects:  # whoever gives one picture wants a line about it
        subjects = sights[:RIVAL_SIGHT]
    subjects = [s for s in subjects if settings.censor.allows(s.phrase)]
    chance = random.Random(looking.key)
    for subject in _fresh_first(subjects, draft)[:SUBJECTS_TRIED]:
        lead = _lead(subject, draft, chance)
        if moment.is_alone and not subject.reading:  # there is time for a second subject
            others = [s for s in (*noticed, *sights) if s in subjects and not s.reading]
            lead = _double_lead(subject, others, draft, chance) or lead
        evidence = {"subject": subject.phrase} | (
            {"read": subject.reading} if subject.reading else {}
        )
        voiced = _in_persona if settings.persona else _reactions
        lines = voiced(draft, looking, lead, chance)
        for line in lines:
            # The encoder cannot read small text.
            for _, fit in [(line, subject.fit)] if subject.reading else draft.fitting([line]):
                yield draft.candidate(line, fit, evidence)
        yield draft.candidate(lead, subject.fit, evidence)


def _sights(draft: Draft, named: set[str]) -> list[Subject]:
    """`named` are the words that the language model has used."""
    subjects = []
    for (phrase, kind), fit in zip(SIGHTS, draft.check.sight_fits(draft.seen), strict=True):
        is_named = key_words(phrase) <= named
        doubts = (kind in ("thing", "doing")) + (kind != "material" and fit.strength < CLEAR)
        merit = fit.strength + (AGREEMENT if is_named else -DOUBT * doubts)
        subjects.append(Subject(phrase, kind, fit, merit))
    return sorted(subjects, key=lambda subject: -subject.merit)


def _noticed(draft: Draft, answers: list[str], sights: list[Subject]) -> list[Subject]:
    """What the language model sees, if the encoder or the text on screen bears it out."""
    *looks, read = answers
    reading = read.removeprefix(READING).partition('"')[0]
    words_read = key_words(reading) - key_words(PROMPT)
    whole = [
        (opener, look)
        for opener, look in zip(LOOKS, looks, strict=True)
        if lines_in(look) == [look]
    ]
    named = (_WHERE.sub("", look.removeprefix(opener).strip(" .!?")) for opener, look in whole)
    phrases = [p for p in dict.fromkeys(named) if key_words(p) and not _VAGUE.search(p)]
    least, subjects = sights[RIVAL_SIGHT].merit, []
    for phrase, fit in zip(phrases, draft.check.fits(phrases, draft.seen), strict=True):
        # One word that is large enough to be a label is for the encoder to read.
        if len(reading.split()) > 1 and key_words(phrase) & words_read:
            merit = max(fit.strength, sights[0].merit) + AGREEMENT
            subjects.append(Subject(phrase, "thing", fit, merit, reading))
        elif fit.holds and fit.strength >= least:
            subjects.append(Subject(phrase, "thing", fit, fit.strength - DOUBT / 2))
    if words_read and not any(subject.reading for subject in subjects):
        merit = sights[0].merit + AGREEMENT
        lines = lines_in(f"{reading.rstrip('.!')}.")[:1]
        for line, fit in zip(lines, draft.check.fits(lines, draft.seen), strict=True):
            # In a video, small text is mostly old chat that stays on screen.
            if draft.moment.is_alone or fit.strength >= least:
                subjects.append(Subject(line, "text", fit, merit, reading))
    return sorted(subjects, key=lambda subject: -subject.merit)


def _fresh_first(subjects: list[Subject], draft: Draft) -> list[Subject]:
    recent = key_words(" ".join(draft.said[-RECENT_LINES:]))
    ranked = sorted(subjects, key=lambda subject: -subject.merit)
    ranked = [subject for subject in ranked if subject.merit >= ranked[0].merit - VARIETY]
    fresh = [subject for subject in ranked if recent.isdisjoint(key_words(subject.phrase))]
    said = draft.context.said
    is_quiet = bool(said) and draft.context.now - said[-1].end >= QUIET_SECONDS
    stale = (subject for subject in ranked if is_quiet and subject not in fresh)
    return fresh + [s._replace(kind="again") if s.kind in (*THINGS, "screen") else s for s in stale]


def _lead(subject: Subject, draft: Draft, chance: random.Random) -> str:
    """In a wording that the last few lines did not start with."""
    leads = [wording.format(subject.phrase) for wording in WORDINGS[subject.kind]]
    used = {spelling(line)[:3] for line in draft.said[-3:]}
    chance.shuffle(leads)
    return min(leads, key=lambda lead: spelling(lead)[:3] in used)


def _double_lead(
    subject: Subject, others: list[Subject], draft: Draft, chance: random.Random
) -> str | None:
    """With the first of `others` that adds something. A place comes before what is in it."""
    for other in others:
        first, second = (subject, other) if other.kind in THINGS else (other, subject)
        if second.kind in THINGS and key_words(first.phrase).isdisjoint(key_words(second.phrase)):
            if first.kind in THINGS:
                both = first._replace(phrase=f"{first.phrase}, and {second.phrase}")
                return _lead(both, draft, chance)
            return f"{_lead(first, draft, chance)[:-1]}, and I can see {second.phrase}."
    return None


def _reactions(draft: Draft, looking: Prompt, lead: str, chance: random.Random) -> list[str]:
    """The creator's ways to start a sentence come first, then those not used lately."""
    starts = (re.match(r"(?:I|We|Let|Maybe)\b\S* \w+\S*", line) for line in draft.examples)
    lately = " ".join(draft.said[-2:])
    usual = sorted(chance.sample(REACTIONS, len(REACTIONS)), key=lambda start: start in lately)
    openers = dict.fromkeys([*(start[0] for start in starts if start), *usual])
    count = draft.context.settings.candidates
    prompt = replace(
        looking,
        openers=tuple(f"{lead} {opener}" for opener in openers)[:count],
        most_tokens=REACTION_TOKENS,
    )
    earlier = spelling(" ".join(draft.said))
    return [
        line
        for line in draft.ask(prompt, needs_sentence=False)
        if lines_in(line) == [line]
        and (draft.moment.is_alone or word_count(line) <= MOST_WORDS)
        and not _EMPTY_REACTION.search(reaction := line.removeprefix(lead))
        and spelling(reaction) not in earlier
    ]


def _in_persona(draft: Draft, looking: Prompt, lead: str, chance: random.Random) -> list[str]:
    """Rewordings of the lead that still name its subject, and do not deny it."""
    settings = draft.context.settings
    prompt = Prompt(
        PERSONA.format(settings.persona, quoted(lead)),
        most_tokens=PERSONA_TOKENS,
        temperature=settings.temperature or TEMPERATURE,
        openers=('"',) * 3 * settings.candidates,
        unsaid=UNSAID,
    )
    answers = (text.split('"')[1] for text in draft.ask(prompt, needs_sentence=False))
    lines = (line for answer in answers for line in lines_in(answer, [lead, prompt.text]))
    naming = (line for line in dict.fromkeys(lines) if key_words(line) & key_words(lead))
    return [line for line in naming if not _DENIAL.search(line)]
