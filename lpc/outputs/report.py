"""The evaluation report: one HTML file with its pictures inside, and no script."""

import base64

from jinja2 import Environment, PackageLoader, StrictUndefined

from lpc.outputs import labels
from lpc.records import Evaluation


def render_report(evaluation: Evaluation, model: str, split: str) -> str:
    pages = Environment(
        loader=PackageLoader(__package__), autoescape=True, undefined=StrictUndefined
    )
    pages.filters |= {
        "metric_label": labels.metric_label,
        "interval": labels.interval,
        "clock": labels.clock,
        "jpeg_uri": lambda jpeg: "data:image/jpeg;base64," + base64.b64encode(jpeg).decode(),
    }
    template = pages.get_template("evaluation.html")
    return template.render(evaluation=evaluation, model=model, split=split)
