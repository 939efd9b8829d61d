"""The settings of commentary: its pace, its writer, and what is never said."""

import os
import re
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    model_validator,
)

from lpc.language.censor import Censor, censor_for
from lpc.language.tags import code_of
from lpc.settings.base import Decoder, Folder, Settings, Words, can_speak, check_server


def _phrases(given: Any) -> Any:
    """Commas separate phrases. In text that has none, spaces separate words."""
    if isinstance(given, str):
        given = [given] if re.search(r"[,;\n]", given) else _without_articles(given.split())
    if not isinstance(given, list | tuple | set):
        return given
    parts = (part.strip() for item in given for part in re.split(r"[,;\n]", str(item)))
    return sorted(set(filter(None, parts)))


def _without_articles(words: list[str]) -> list[str]:
    return [word for word in words if word.lower() not in ("a", "an", "the", "of")] or words


def _language(tag: str) -> str:
    if not code_of(tag):
        raise ValueError("give a language's code, such as de or pt-BR")
    return tag


def _text(given: Any) -> Any:
    return os.fspath(given) if isinstance(given, os.PathLike) else given


class VoiceSettings(Settings):
    stage = "commentate"

    names: Folder = None
    """A table of what players and teams are called, and how that is pronounced."""
    voice_model: str = "en_US-ljspeech-medium"
    """A Piper voice, by its name or its .onnx file."""
    analyst_voice_model: str = "en_US-john-medium"
    """The voice of the second caster."""


class CommentateSettings(VoiceSettings):
    incidental: ClassVar[set[str]] = {"writer_requests", "follow_timeout"}

    writer: Annotated[str | None, BeforeValidator(_text)] = None
    """The language model: a hub id or a folder, or with --writer-url the server's name for it."""
    writer_url: str | None = None
    """An OpenAI-compatible server to send frames and events to. Its key is LPC_WRITER_KEY."""
    writer_requests: int = Field(8, ge=1, le=1024)
    """The most requests that the server gets at once, from all workers together."""
    persona: str | None = Field(None, max_length=2000)
    """Who speaks, such as "a nervous beginner". For a language model."""
    output_language: Annotated[str, AfterValidator(_language)] = "en"
    """The language to write in, such as de. For a language model."""
    avoid: Annotated[list[str] | str, BeforeValidator(_phrases)] = []
    """Words or phrases that are never said, separated by commas."""
    profanity: bool = False
    """Allow swearing."""
    title: str | None = Field(None, max_length=300)
    """What a language model is told that the video is called. By default, its file's name."""
    words_per_minute: float = Field(170, ge=30, le=600)
    """The speaking pace that sets how long a line lasts."""
    talkativeness: float = Field(0.7, ge=0, le=1)
    """The most of the time to spend speaking. Lower also asks more of a line. 0: major events."""
    casters: int = Field(1, ge=1, le=2)
    """With 2, the narrator's calls and its analysis go to two speakers, who have a voice each."""
    guard: bool = True
    """Say nothing that the log does not support, nor a written line that fits no frame."""
    candidates: int = Field(4, ge=1, le=32)
    """Drafts of each line or window for the guard to choose from."""
    temperature: float | None = Field(None, gt=0)
    """How freely a model samples its words. By default, as suits the model."""
    words: Words = {}
    """For the guard: more phrases that report each type of event. Give it in a config file."""
    game: str | None = None
    """The game, for a language model or a run that knows several. By default, from the frames."""
    voice: Annotated[bool, AfterValidator(can_speak)] = False
    """Also speak the lines, over the video or else as audio. Needs the `voice` extra."""
    follow_timeout: float | None = Field(None, gt=0)
    """With --follow: seconds to wait for a silent log (900) or a client that is gone (120)."""
    language: str = "en"
    """Which subtitles a log is aligned with, when it has several."""
    decoder: Decoder = "pyav"
    """The video decoder."""
    decoding: Literal["beam", "sample"] | None = None
    """How a trained event model picks its words. By default, as its run says."""
    data_dragon: Folder = None
    """A folder of Riot's Data Dragon files, which name champions and items."""

    @model_validator(mode="after")
    def _server_has_model(self) -> Self:
        check_server("writer", self.writer, self.writer_url)
        return self

    @property
    def is_english(self) -> bool:
        return code_of(self.output_language) == "en"

    @property
    def censor(self) -> Censor:
        return censor_for(tuple(self.avoid), self.profanity)
