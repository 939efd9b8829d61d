"""Reports: each is one HTML file with its pictures, and any script, inside."""

import base64
import hashlib
from functools import cache
from importlib import resources
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from lpc.clustering.kmedoids import WEAK_ABOVE
from lpc.files.text import clock, counted
from lpc.games.plays import plain_play
from lpc.outputs import labels
from lpc.records import Event


def data_uri(picture: bytes, kind: str = "jpeg") -> str:
    return f"data:image/{kind};base64,{base64.b64encode(picture).decode()}"


def scripts(*names: str) -> str:
    folder = resources.files(__package__) / "templates"
    return "\n".join((folder / name).read_text("utf-8") for name in names)


def script_hash(script: str) -> str:
    """For a page's policy, which then lets no other script run."""
    return f"sha256-{base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()}"


def sentence(event: Event) -> str:
    return plain_play(event, {}).sentence


@cache
def _pages() -> Environment:
    pages = Environment(
        loader=PackageLoader(__package__), autoescape=True, undefined=StrictUndefined
    )
    spelling = labels.metric_label, labels.interval, clock, labels.setting, counted, sentence
    pages.filters |= {
        function.__name__: function
        for function in (
            data_uri,
            script_hash,
            labels.row_name,
            labels.best,
            labels.date,
            *spelling,
        )
    }
    pages.globals["WEAK_ABOVE"] = WEAK_ABOVE
    return pages


def render(template: str, **values: Any) -> str:
    return _pages().get_template(template).render(values)
