"""A language model behind an OpenAI-compatible server, such as vLLM or llama.cpp."""

import base64
import os
import re
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from textwrap import shorten
from typing import Any

import openai

from lpc.commentary.answers import Answers
from lpc.errors import LpcError, SetupError
from lpc.models.language.base import Answer, LanguageModel, Prompt, RefusedError
from lpc.records import Usage, digest

RETRIES, TIMEOUT_SECONDS = 5, 300
# The client's retries are spent in seconds, and a rate limit often lasts a minute or more.
RATE_LIMIT_SECONDS, RATE_LIMIT_PAUSE = 600, 1
CHOICE_TOKENS = 16
ABOUT_ONE_PROMPT = (400, 413, 422)
# Hosted reasoning models refuse these, and name the one that they refuse.
OPTIONAL = ("max_tokens", "temperature")


class ServedModel(LanguageModel):
    is_remote = True

    def __init__(self, name: str, url: str, key_variable: str, requests_at_once: int) -> None:
        self.name, self.url, self.requests_at_once = name, url, requests_at_once
        self.key_variable, self.key = key_variable, os.environ.get(key_variable, "").strip()
        if not (self.key.isascii() and self.key.isprintable()):
            raise SetupError(f"{key_variable} has a character that no key has; set it again")
        self.identity = digest(name, url.rstrip("/"))
        self.refused: set[str] = set()
        # Whatever is left unset, the client fills from OPENAI_* variables meant for another server.
        unsent = dict.fromkeys(("OpenAI-Organization", "OpenAI-Project"), openai.omit)
        self.client = openai.OpenAI(
            base_url=url,
            api_key=self.key or "none",
            default_headers=unsent,  # type: ignore[arg-type]
            max_retries=RETRIES,
            timeout=TIMEOUT_SECONDS,
            # A redirect would send the pictures to an address that the user did not give.
            http_client=openai.DefaultHttpxClient(follow_redirects=False),
        )

    def choose(
        self, prompts: Sequence[str], options: Sequence[str], answers: Answers | None = None
    ) -> list[str | None]:
        option = re.compile(rf"\b(?:{'|'.join(map(re.escape, options))})\b")
        ask = partial(self.ask, answers=(kept := answers or Answers()), needs_sentence=False)
        try:
            with ThreadPoolExecutor(self.requests_at_once) as pool:
                texts = list(pool.map(ask, (Prompt(text, CHOICE_TOKENS) for text in prompts)))
        finally:
            kept.save()
        kept.require_mostly_sound()
        named = (set(option.findall(" ".join(answer))) for answer in texts)
        return [found.pop() if len(found) == 1 else None for found in named]

    def answer(self, prompt: Prompt) -> Answer:
        kind: type[LpcError] = SetupError
        try:
            completion = self._complete(prompt)
            text = self._without_key(completion.choices[0].message.content or "")
            kinds = "prompt_tokens", "completion_tokens"
            tokens = (int(getattr(completion.usage, kind, 0) or 0) for kind in kinds)
            return Answer([text], Usage(1, 0, *tokens))
        except openai.APIConnectionError as error:
            cause = f"it does not answer ({error.__cause__ or error}); is the server running?"
        except openai.AuthenticationError, openai.PermissionDeniedError:
            cause = f"it refuses the request; check the key in {self.key_variable}"
        except openai.APIStatusError as error:
            cause = f"it answers with status {error.status_code}: {error.body or error.message}"
            kind = RefusedError if error.status_code in ABOUT_ONE_PROMPT else kind
        except openai.OpenAIError, AttributeError, LookupError, TypeError, ValueError:
            cause = "its answer is not a chat completion; such a URL usually ends in /v1"
        # Raised outside the handler, since the first error may quote the key.
        cause = shorten(self._without_key(cause), 300)
        raise kind(f"cannot ask {self.name} at {self.url}: {cause}")

    def _complete(self, prompt: Prompt) -> Any:
        wanted = dict(zip(OPTIONAL, (prompt.most_tokens, prompt.temperature), strict=True))
        deadline = time.monotonic() + RATE_LIMIT_SECONDS
        while True:
            options: Any = {name: wanted[name] for name in OPTIONAL if name not in self.refused}
            try:
                return self.client.chat.completions.create(
                    model=self.name, messages=_messages(prompt), **options
                )
            except openai.RateLimitError as error:
                if error.code == "insufficient_quota" or time.monotonic() > deadline:
                    raise
                time.sleep(RATE_LIMIT_PAUSE)
            except openai.BadRequestError as error:
                if error.param not in options:
                    raise
                self.refused.add(str(error.param))

    def _without_key(self, text: str) -> str:
        # A placeholder such as "x" or "none" is no secret, and is also part of ordinary words.
        return text.replace(self.key, "<key>") if len(self.key) > 5 else str.strip(text)


def _messages(prompt: Prompt) -> list[Any]:
    urls = (f"data:image/jpeg;base64,{base64.b64encode(jpeg).decode()}" for jpeg in prompt.pictures)
    parts = [{"type": "image_url", "image_url": {"url": url}} for url in urls]
    content = [*parts, {"type": "text", "text": prompt.material}] if parts else prompt.material
    system = [{"role": "system", "content": prompt.instructions}] if prompt.instructions else []
    return [*system, {"role": "user", "content": content}]
