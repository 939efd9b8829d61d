"""Plots for the reports, as SVG that reads on a light page and on a dark one."""

import io
import math
from collections.abc import Callable, Sequence
from typing import Any

from lpc.clustering.kmedoids import WEAK_ABOVE

INK, ACCENT, SECOND = "#7d8590", "#2f81f7", "#db8b22"
STYLE = {
    **dict.fromkeys(
        ["text.color", "axes.edgecolor", "axes.labelcolor", "xtick.color", "ytick.color"], INK
    ),
    "axes.spines.top": False,
    "axes.spines.right": False,
    "text.parse_math": False,
}
LEVEL_LABEL_CHARACTERS = 40
PANEL_INCHES = 3.8, 2.6  # one to a row on a phone, where 10 pt stays about 12 px


def _svg(draw: Callable[..., None], *arguments: Any) -> bytes:
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    with rc_context(STYLE):  # type: ignore[arg-type]
        figure = Figure(PANEL_INCHES, layout="constrained")
        draw(figure.subplots(), *arguments)
        buffer = io.BytesIO()
        figure.savefig(buffer, format="svg", transparent=True)
    return buffer.getvalue()


def distortion_curves(curve: list[dict[str, Any]], chosen: int) -> dict[str, bytes]:
    def draw(axes: Any, key: str, title: str) -> None:
        points = {point["k"]: point[key] for point in curve if point[key] is not None}
        axes.axvline(chosen, color=SECOND, linewidth=1)
        axes.plot(list(points), list(points.values()), "o-", color=ACCENT, markersize=4)
        if points:
            best = (min if key == "f" else max)(points, key=points.__getitem__)
            axes.plot(best, points[best], "*", color=SECOND, markersize=14)
        ks = [point["k"] for point in curve]
        axes.set(title=title, xlabel="K", xticks=ks[:: math.ceil(len(ks) / 8)])
        if key == "f":
            axes.axhline(WEAK_ABOVE, color=INK, linestyle="--", linewidth=1)

    titles = {"f": "f(K): lower is better", "silhouette": "Silhouette: higher is better"}
    return {title: _svg(draw, key, title) for key, title in titles.items()}


def search_scatters(trials: Sequence[Any], space: dict[str, Any]) -> dict[str, bytes]:
    """Validation loss against the trial's number and each setting. The best comes first."""
    scored = [trial for trial in trials if trial.loss is not None]
    colours = [SECOND, *(ACCENT if t.status == "finished" else INK for t in scored[1:])]

    def draw(axes: Any, key: str) -> None:
        values = [trial.point.get(key, trial.number) for trial in scored]
        if isinstance(choices := space.get(key, {}), list):
            values = [choices.index(value) for value in values]
            slant = 20 * (len(str(choices)) > LEVEL_LABEL_CHARACTERS)
            axes.set_xticks(range(len(choices)), map(str, choices), rotation=slant)
        elif choices.get("log"):
            values, key = [math.log10(value) for value in values], f"log10 of {key}"
        if key == "trial":
            axes.xaxis.get_major_locator().set_params(integer=True)
        axes.scatter(values, [trial.loss for trial in scored], c=colours)
        axes.set(xlabel=key.replace("_", " "), ylabel="loss")

    return {f"Loss against {key}": _svg(draw, key) for key in ["trial", *sorted(space)]}
