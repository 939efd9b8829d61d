"""The language model that a commentary's settings ask for."""

from lpc.models import DEFAULT_WRITER
from lpc.models.language import WRITER_KEY, LanguageModel, language_model
from lpc.settings import CommentateSettings


def writer_model(settings: CommentateSettings, kept: dict[object, LanguageModel]) -> LanguageModel:
    """`kept` holds the last one, so that it is loaded once for all of a writer's sources."""
    name, url = settings.writer or DEFAULT_WRITER, settings.writer_url
    if (key := (name, url, settings.writer_requests)) not in kept:
        kept.clear()
        kept[key] = language_model(name, url, WRITER_KEY, settings.writer_requests)
    return kept[key]
