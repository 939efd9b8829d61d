"""Makes a writer from a run, or from the name of a model that needs no training."""

from lpc.commentary.writer import Spec, Writer
from lpc.encoders.hub import Pin
from lpc.errors import UsageError
from lpc.models import DEFAULT_WRITER, WITH_LANGUAGE_MODEL, model_class
from lpc.models.trainable import Trainable
from lpc.settings import CommentateSettings
from lpc.storage.run import Run


def load_model(run: Run) -> Writer:
    plan, spec, _ = run.read()
    kind = model_class(plan.model)
    model = kind(kind.Settings(**plan.settings), spec)
    return model.restored(run) if isinstance(model, Trainable) else model


def untrained_model(name: str) -> Writer:
    if (learner := trainable_class(name)) and not learner.works_untrained:
        raise UsageError(f"{name} must be trained first; give the folder of its run")
    kind = model_class(name)
    return kind(kind.Settings(), {})


def trainable_class(name: str) -> type[Trainable] | None:
    """None for a model that learns nothing."""
    kind = model_class(name)
    return kind if issubclass(kind, Trainable) else None


def writer_class(name: str, settings: CommentateSettings, spec: Spec) -> type[Writer]:
    """What writes for a model under these settings. It refuses any that would be ignored."""
    kind = model_class(WITH_LANGUAGE_MODEL.get(name, name) if settings.writer else name)
    flags = {
        "--writer": settings.writer,
        "--persona": settings.persona,
        "--output-language": not settings.is_english,
    }
    flag = next((flag for flag, is_given in flags.items() if is_given), None)
    if flag and not kind.asks_language_model:
        remedy = "add --writer" if name in WITH_LANGUAGE_MODEL else "leave out the run"
        raise UsageError(f"{flag} is for a language model, and {name} asks none; {remedy}")
    writer = settings.writer or spec.get("writer", {}).get("name", DEFAULT_WRITER)
    if not settings.is_english and writer == DEFAULT_WRITER:
        raise UsageError(
            f"{DEFAULT_WRITER} writes only English; for --output-language, give a multilingual "
            "--writer, such as Qwen/Qwen3-VL-2B-Instruct, or a server"
        )
    return kind


def with_settings(model: Writer, name: str, settings: CommentateSettings) -> Writer:
    kind = writer_class(name, settings, model.spec)
    return model if isinstance(model, kind) else kind.around(model)


def pretrained_models(name: str, run: Run | None, settings: CommentateSettings) -> list[Pin]:
    """All that would be loaded to commentate with a model, trained or not."""
    spec = run.read().spec if run else {}
    return writer_class(name, settings, spec).downloads(spec, settings)
