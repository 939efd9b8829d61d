"""A language model behind an OpenAI-compatible server, such as vLLM or llama.cpp."""

import os
import re
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from textwrap import shorten

import openai

from lpc.errors import LpcError

REQUESTS_AT_ONCE, RETRIES, TIMEOUT_SECONDS = 8, 5, 120
ANSWER_TOKENS = 16


class ServedModel:
    def __init__(self, name: str, url: str, key_variable: str) -> None:
        self.name, self.url, self.key = name, url, os.environ.get(key_variable, "").strip()
        # Whatever is left unset, the client fills from OPENAI_* variables meant for another server.
        unsent = dict.fromkeys(("OpenAI-Organization", "OpenAI-Project"), openai.omit)
        self.client = openai.OpenAI(
            base_url=url,
            api_key=self.key or "none",
            default_headers=unsent,  # type: ignore[arg-type]
            max_retries=RETRIES,
            timeout=TIMEOUT_SECONDS,
        )

    def choose(self, prompts: Sequence[str], options: Sequence[str]) -> list[str | None]:
        option = re.compile(rf"\b(?:{'|'.join(map(re.escape, options))})\b")
        with ThreadPoolExecutor(REQUESTS_AT_ONCE) as pool:
            named = [set(option.findall(answer)) for answer in pool.map(self._answer, prompts)]
        return [found.pop() if len(found) == 1 else None for found in named]

    def _answer(self, prompt: str) -> str:
        try:
            completion = self.client.chat.completions.create(
                model=self.name,
                messages=[{"role": "user", "content": prompt}],
                max_tokens=ANSWER_TOKENS,
                temperature=0,
            )
            return completion.choices[0].message.content or ""
        except openai.OpenAIError as error:
            cause = str(error).replace(self.key, "<key>") if self.key else str(error)
        except AttributeError, IndexError, TypeError, ValueError:
            cause = "its answer is not a chat completion"
        # Raised outside the handler, since the first error may quote the key.
        raise LpcError(f"cannot ask {self.name} at {self.url}: {shorten(cause, 200)}")
