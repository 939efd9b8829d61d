"""Names all that a source's commentary depends on, so that finished work can be skipped."""

import hashlib
import sys
import uuid
from pathlib import Path

from lpc import plugins
from lpc.files.location import Location
from lpc.records import Source, digest
from lpc.settings import CommentateSettings
from lpc.storage.run import Plan, Run


def recipes(
    sources: list[Source], run: Run | None, settings: CommentateSettings, logs: dict[str, Source]
) -> dict[str, str]:
    """By each source's key. One that could not be identified has none."""
    finished = run.read() if run else None
    model = finished and (finished.plan, finished.training.finished_at, finished.training.history)
    writer = None if settings.writer_url else settings.writer
    # These settings may name files, which can change.
    voices = settings.voice_model, settings.analyst_voice_model
    named = [Location.of(p) for p in (settings.data_dragon, settings.names, *voices, writer) if p]
    files = [info.stamp for p in named for info in (p.info(), *p.files(recursive=True).values())]
    shared = digest(model, settings.essentials(), files, _code(finished.plan if finished else None))
    given = {s.key: filter(None, (s, logs.get(s.path))) for s in sources if s.content}
    return {key: digest(shared, *map(_inputs, inputs)) for key, inputs in given.items()}


def _inputs(source: Source) -> tuple[object, ...]:
    # A large video's content is only a sample of it, so its size and time count too.
    stamps = [info.stamp for path, info in source.files.items() if path == source.recording]
    companions = source.subtitles_content, source.details_content, source.video_content
    offsets = source.offset, source.later_offsets
    return source.content, companions, stamps, source.period, offsets, source.game


def _code(plan: Plan | None) -> str:
    """Of lpc and the plugins in use. A class that no file holds may have changed at any time."""
    files = sorted(Path(__file__).parents[1].rglob("*.py"))
    used: list[tuple[plugins.Kind, str]] = [("games", name) for name in plugins.names("games")]
    if plan:
        used += [("models", plan.model), *(("encoders", e["name"]) for e in plan.encoders.values())]
    for plugin in filter(None, (plugins.load(kind, name) for kind, name in used)):
        path = getattr(sys.modules.get(plugin.__module__), "__file__", None)
        if not path or not Path(path).is_file():
            return uuid.uuid4().hex
        files.append(Path(path))
    return hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()
