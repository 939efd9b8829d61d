"""Language models that answer prompts: one that runs here, or one behind a server."""

from collections.abc import Sequence
from typing import Protocol


class LanguageModel(Protocol):
    def choose(self, prompts: Sequence[str], options: Sequence[str]) -> list[str | None]:
        """The option that answers each prompt, or None if the answer was none of them."""


def language_model(name: str, url: str | None, key_variable: str) -> LanguageModel:
    """`name` is a hub id or a folder, or with a `url` the server's name for the model."""
    # Imported here, since a server needs no torch and a local model no client.
    if url:
        from lpc.models.language.server import ServedModel

        return ServedModel(name, url, key_variable)
    from lpc.models.language.local import LocalModel

    return LocalModel(name)
