"""How a model that follows instructions, or has been tuned, is asked for a moment's lines."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from lpc.commentary.moments import SceneMoment
from lpc.commentary.writer import Candidate, Context
from lpc.language.drafts import is_whole, lines_in
from lpc.models.frames.writer.check import Fit, PictureCheck, Seen
from lpc.models.language import LanguageModel, Prompt
from lpc.models.language.base import labelled, quoted
from lpc.models.language.briefing import TEMPERATURE, described, history_of, speaker_rules

LINE_TOKENS = 32
REMEMBERED_LINES, MOST_EVENTS = 4, 12
PLAIN = "Describe this screenshot in one short sentence."
INSTRUCTIONS = """\
You are playing a game and talking to your viewers as you play. Write {count} different lines that \
you might say right now, one on each row, with no numbers and nothing else.
Each line has at most 11 words, and ends with a full stop, a question mark or an exclamation mark.
Speak as a player does: in the first person and the present tense. Name something that is plainly \
in the last picture, above all if it is new, and react to it or say what you will do. Invent \
nothing, and never mention a picture. Do not repeat what you have said."""


@dataclass
class Draft:
    """One moment, with all that its lines are written from."""

    moment: SceneMoment
    context: Context
    model: LanguageModel
    check: PictureCheck
    find_examples: Callable[[SceneMoment], list[str]] | None  # the creator's lines
    said: Sequence[str]  # oldest first

    @cached_property
    def seen(self) -> Seen:
        return self.check.look_at(self.moment.frames)

    @cached_property
    def examples(self) -> list[str]:
        return self.find_examples(self.moment) if self.find_examples else []

    @cached_property
    def events(self) -> list[dict[str, Any]]:
        recent = self.moment.events[-MOST_EVENTS:]
        return [described(self.context.timeline.log, event) for event in recent]

    def ask(self, prompt: Prompt, needs_sentence: bool = True) -> list[str]:
        return self.model.ask(prompt, self.context.answers, needs_sentence)

    def candidate(self, text: str, fit: Fit, *more: dict[str, Any]) -> Candidate:
        examples = ({"line": line} for line in self.examples)
        return Candidate(text, [*fit.as_evidence(self.seen), *more, *examples])

    def last_resort(self, lines: list[str]) -> Iterator[Candidate]:
        """Whoever gives a run one picture wants a line about it, even if none fits well."""
        if self.moment.is_alone and lines:
            yield from map(self.candidate, lines, self.check.fits(lines, self.seen), strict=True)

    def fitting(self, lines: list[str]) -> list[tuple[str, Fit]]:
        """Those that fit the frames, best first. One about the log's events is for the guard."""
        if not (lines := list(filter(self.context.settings.censor.allows, lines))):
            return []
        named = {event[role] for event in self.events for role in {"actor", "team"} & event.keys()}
        kept = [
            (line, fit)
            for line, fit in zip(lines, self.check.fits(lines, self.seen), strict=True)
            if fit.holds or not self.context.settings.guard or any(n in line for n in named)
        ]
        return sorted(kept, key=lambda pair: -pair[1].strength)


def instructed(draft: Draft) -> Iterator[Candidate]:
    """All of a moment's candidates are the rows of one answer, so its pictures are sent once."""
    moment, settings, timeline = draft.moment, draft.context.settings, draft.context.timeline
    instructions = INSTRUCTIONS.format(count=settings.candidates)
    material = {
        "The game": settings.game or timeline.game,
        "The video's title": settings.title or timeline.title,
        "What has just happened, from the game's log": draft.events,
        "Your manner, from other videos. Take the tone and none of the facts": draft.examples,
    }
    rows = labelled(material)
    if moment.earlier:
        rows.append("The first picture is from some seconds ago, and the second is now.")
    said = draft.said[-REMEMBERED_LINES:]
    prompt = Prompt(
        "\n".join([*rows, "What do you say now?"]),
        most_tokens=LINE_TOKENS * settings.candidates,
        instructions=f"{instructions}\n{speaker_rules(settings)}",
        pictures=tuple(frame.image for frame in (moment.earlier, moment.picture) if frame),
        history=history_of(said),
        temperature=settings.temperature or TEMPERATURE,
    )
    echoes = [prompt.instructions, *material, *rows[-1:], "What do you say now?", *draft.examples]
    answers = draft.ask(prompt)
    lines = [line for answer in answers for line in lines_in(answer, echoes)]
    if answers and not lines and settings.is_english and not settings.persona:
        # A server's model may be too small for instructions, and still say what it sees.
        plain = Prompt(PLAIN, LINE_TOKENS, pictures=(moment.picture.image,))
        lines = [line for answer in draft.ask(plain) for line in lines_in(answer, [PLAIN])]
    for line, fit in draft.fitting(lines[: settings.candidates]):
        yield draft.candidate(line, fit)
    if settings.is_english and not settings.persona:
        yield from draft.last_resort(draft.examples)


def tuned_prompt(jpeg: bytes, game: str | None, previous: str | None, **options: Any) -> Prompt:
    """What an adapter is trained on, and so what it is asked."""
    return Prompt(
        f"Commentate {quoted(game)}." if game else "Commentate.",
        most_tokens=LINE_TOKENS,
        pictures=(jpeg,),
        history=history_of(previous and previous[:200]),
        **options,
    )


def tuned(draft: Draft) -> Iterator[Candidate]:
    settings = draft.context.settings
    prompt = tuned_prompt(
        draft.moment.picture.image,
        settings.game or draft.context.timeline.game,
        draft.said[-1] if draft.said else None,
        temperature=settings.temperature or TEMPERATURE,
        openers=("",) * 2 * settings.candidates,
    )
    # One that learned from automatic captions writes no full stops.
    answers = draft.ask(prompt, needs_sentence=False)
    lines = (lines_in(answer, draft.said, needs_full_stop=False) for answer in answers)
    whole = [line for found in lines for line in found[:1] if is_whole(line)]
    for line, fit in draft.fitting(list(dict.fromkeys(whole))):
        yield draft.candidate(line, fit)
    yield from draft.last_resort(whole)
