"""What is asked of a language model, wherever it runs."""

import hashlib
import json
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from lpc.commentary.answers import Answers
from lpc.errors import SourceError
from lpc.language.drafts import has_sentence
from lpc.records import Usage

# For a dry run. A picture costs from 64 to about 800 tokens, by the model.
CHARACTERS_A_TOKEN, PICTURE_TOKENS = 4, 400


@dataclass(frozen=True)
class Prompt:
    text: str
    most_tokens: int
    instructions: str = ""
    pictures: tuple[bytes, ...] = ()  # JPEG
    # What was said before. It varies with the pace, so it is left out of an answer's key.
    history: str = ""
    temperature: float = 0
    # The rest is for a local model alone. Each opener is the start of one answer.
    openers: tuple[str, ...] = ("",)
    is_one_sentence: bool = False
    doubted: str | None = None  # an opener that is left unfinished if the model is only guessing
    unsaid: str = ""  # a regular expression for words that it may not choose

    @property
    def material(self) -> str:
        return "\n".join(filter(None, (self.history, self.text)))

    @property
    def key(self) -> str:
        return hashlib.sha256(repr(replace(self, history="")).encode()).hexdigest()[:24]


class RefusedError(SourceError):
    """A server will not take one prompt. It may take others."""


class Answer(NamedTuple):
    texts: list[str]  # one for each opener, which it starts with
    usage: Usage


class LanguageModel(ABC):
    name: str
    identity: str  # differs between any two models that may answer differently
    requests_at_once = 1
    is_remote = False

    @abstractmethod
    def answer(self, prompt: Prompt) -> Answer: ...

    @abstractmethod
    def choose(
        self, prompts: Sequence[str], options: Sequence[str], answers: Answers | None = None
    ) -> list[str | None]:
        """The option that answers each prompt, or None if the answer was none of them.

        A server's answers are kept in `answers`.
        """

    @property
    def follows_instructions(self) -> bool:
        return True

    def ask(self, prompt: Prompt, answers: Answers, needs_sentence: bool = True) -> list[str]:
        """From `answers` if it is there. Nonsense is not kept, so a mended server is asked anew."""
        key = f"{self.identity}-{prompt.key}"
        if (texts := answers.recall(key)) is not None:
            return texts
        if answers.is_dry_run:
            answers.count(estimated_usage(prompt))
            return []
        try:
            texts, usage = self.answer(prompt)
        except RefusedError as error:
            answers.fail(str(error))
            return []
        answers.count(usage)
        if needs_sentence and not any(map(has_sentence, texts)):
            answers.fail(f"{self.name} does not answer in sentences; it said {texts[0][:80]!r}")
            return []
        answers.keep(key, texts)
        return texts


def estimated_usage(prompt: Prompt) -> Usage:
    words = len(prompt.instructions + prompt.material) // CHARACTERS_A_TOKEN
    given = words + PICTURE_TOKENS * len(prompt.pictures)
    return Usage(1, 0, given, prompt.most_tokens * len(prompt.openers))


def quoted(material: Any) -> str:
    """As JSON, so that a title or a subtitle cannot end its quotation and go on as the prompt."""
    return json.dumps(material, ensure_ascii=False)


def labelled(material: dict[str, Any]) -> list[str]:
    return [f"{label}: {quoted(value)}" for label, value in material.items() if value]
