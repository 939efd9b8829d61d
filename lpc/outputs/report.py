"""Reports: each is one HTML file with its pictures inside, and no script."""

import base64
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from lpc.outputs import labels


def data_uri(picture: bytes, kind: str = "jpeg") -> str:
    return f"data:image/{kind};base64,{base64.b64encode(picture).decode()}"


def render(template: str, **values: Any) -> str:
    pages = Environment(
        loader=PackageLoader(__package__), autoescape=True, undefined=StrictUndefined
    )
    filters = data_uri, labels.metric_label, labels.interval, labels.clock, labels.setting
    pages.filters |= {function.__name__: function for function in filters}
    return pages.get_template(template).render(values)
