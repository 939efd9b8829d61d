"""Language models that answer prompts: one that runs here, or one behind a server."""

from lpc.models.language.base import LanguageModel, Prompt

__all__ = ["WRITER_KEY", "LanguageModel", "Prompt", "language_model"]

WRITER_KEY = "LPC_WRITER_KEY"


def language_model(
    name: str, url: str | None, key_variable: str, requests_at_once: int = 8
) -> LanguageModel:
    """`name` is a hub id or a folder, or with a `url` the server's name for the model."""
    # Imported here, since a server needs no torch and a local model no client.
    if url:
        from lpc.models.language.server import ServedModel

        return ServedModel(name, url, key_variable, requests_at_once)
    from lpc.encoders import hub
    from lpc.models.language.local import LocalModel

    return LocalModel(hub.pin(hub.canonical_name(name)))
