"""`event-reworder`: a language model words the narrator's facts."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from typing import Any, Self

from lpc.commentary.moments import BeatMoment
from lpc.commentary.narrator import Narrator
from lpc.commentary.phrasing import Phraser
from lpc.commentary.writer import Candidate, Context, Spec, Writer
from lpc.encoders import hub
from lpc.games.mentions import Claims
from lpc.games.narration import Weight
from lpc.language.drafts import lines_in
from lpc.language.sayable import word_count
from lpc.models.events.fidelity import Fidelity
from lpc.models.language import LanguageModel, Prompt
from lpc.models.language.base import quoted
from lpc.models.language.briefing import TEMPERATURE, history_of, speaker_rules
from lpc.models.language.lanes import Lanes
from lpc.models.language.writers import writer_model
from lpc.records import digest
from lpc.settings import CommentateSettings

TOKENS_A_WORD, REMEMBERED_LINES = 4, 3
INSTRUCTIONS = """\
You are casting a game live. Say the quoted facts in {count} different ways, one on each row, with \
no numbering and nothing else. End each with a full stop or an exclamation mark.
Keep every name, spelt as it is and in the same order, and every number, in the same order too. \
Keep to the active voice. Add no fact, and be no longer than the facts are."""
READ_BACK = "Translate the quoted line into English, word for word. Give only the translation."


class Reworder(Writer):
    kinds, needs = Narrator.kinds, Narrator.needs
    asks_language_model = True

    def __init__(self, settings: Any = None, spec: Spec | None = None) -> None:
        super().__init__(settings, spec)
        self.models: dict[object, LanguageModel] = {}

    @classmethod
    def around(cls, other: Writer) -> Self:
        return cls()

    @classmethod
    def downloads(cls, spec: Spec, settings: CommentateSettings) -> list[hub.Pin]:
        is_local = settings.writer and not settings.writer_url
        return [hub.pin(hub.canonical_name(str(settings.writer)))] if is_local else []

    def write(self, moments: list[BeatMoment], context: Context) -> Iterable[Iterator[Candidate]]:
        model, match = (
            writer_model(context.settings, self.models),
            context.timeline.log_with_roster(),
        )
        draft = partial(_drafts, model=model, claims=Claims(match), context=context)

        def lines(
            moment: BeatMoment, narrated: Iterable[Candidate], drafts: Iterable[Candidate]
        ) -> Iterator[Candidate]:
            for line in narrated:
                # The narrator may be summing up more events than the drafts are about.
                is_same = len(line.evidence or ()) == len(moment.beat.evidence)
                is_reworded = False
                for reworded in drafts if is_same else ():
                    is_reworded = True
                    yield line._replace(text=reworded.text)
                # Drafts that are true but had no place are no reason to step out of the persona.
                if is_reworded and moment.beat.weight < Weight.ESSENTIAL:
                    return
                yield line._replace(by=Narrator.by)

        drafted = context.keep(Lanes, model, context).write(moments, draft)
        return map(lines, moments, Narrator().write(moments, context), drafted, strict=True)


def _drafts(
    moment: BeatMoment, said: Sequence[str], model: LanguageModel, claims: Claims, context: Context
) -> Iterator[Candidate]:
    settings, said = context.settings, said[-REMEMBERED_LINES:]
    # Worded by the beat alone, so that another pace asks the same question.
    facts = Phraser(digest(moment.beat.time)).line(moment.beat, False, settings.censor)
    if not facts:
        return
    prompt = Prompt(
        f"The facts: {quoted(facts)}",
        most_tokens=TOKENS_A_WORD * (word_count(facts) + 4) * settings.candidates,
        instructions=f"{INSTRUCTIONS.format(count=settings.candidates)}\n"
        + speaker_rules(settings),
        history=history_of(said),
        temperature=settings.temperature or TEMPERATURE,
    )
    fidelity = Fidelity(facts, claims)
    for answer in model.ask(prompt, context.answers):
        for line in lines_in(answer, [prompt.instructions]):
            if settings.is_english:
                yield from [Candidate(line)] * fidelity.holds_in_english(line)
            elif fidelity.holds_in_any_language(line):
                # The words for outcomes are known only in English, so the line is read back in it.
                back = Prompt(quoted(line), TOKENS_A_WORD * (word_count(facts) + 8), READ_BACK)
                english = model.ask(back, context.answers, needs_sentence=False)
                if english and fidelity.is_not_contradicted_by(english[0]):
                    yield Candidate(line)
                    return
