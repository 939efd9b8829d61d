"""Plots for the reports, as SVG that reads on a light page and on a dark one."""

import io
import math
from collections.abc import Sequence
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


def _svg(draw: Any, columns: int, rows: int, size: tuple[float, float]) -> bytes:
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    with rc_context(STYLE):  # type: ignore[arg-type]
        figure = Figure(size, layout="constrained")
        draw(figure.subplots(rows, columns, squeeze=False).ravel())
        buffer = io.BytesIO()
        figure.savefig(buffer, format="svg", transparent=True)
    return buffer.getvalue()


def distortion_curve(curve: list[dict[str, Any]], chosen: int) -> bytes:
    def draw(panels: Any) -> None:
        ks = [point["k"] for point in curve]
        titles = "f(K): the lowest wins; above the dashes is weak", "Silhouette: higher is better"
        for axes, key, title in zip(panels, ("f", "silhouette"), titles, strict=True):
            axes.axvline(chosen, color=SECOND, linewidth=1)
            axes.plot(ks, [point[key] for point in curve], "o-", color=ACCENT)
            axes.set(title=title, xlabel="K", xticks=ks[:: math.ceil(len(ks) / 16)])
        panels[0].axhline(WEAK_ABOVE, color=INK, linestyle="--", linewidth=1)

    return _svg(draw, 2, 1, (11, 3.2))


def search_scatter(trials: Sequence[Any], space: dict[str, Any]) -> bytes:
    """Validation loss against the trial's number and each setting. The best comes first."""
    scored = [trial for trial in trials if trial.loss is not None]

    def draw(panels: Any) -> None:
        colours = [SECOND, *(ACCENT if t.status == "finished" else INK for t in scored[1:])]
        for axes, key in zip(panels, ["trial", *sorted(space)], strict=False):
            values = [trial.point.get(key, trial.number) for trial in scored]
            if isinstance(choices := space.get(key, {}), list):
                values = [choices.index(value) for value in values]
                axes.set_xticks(range(len(choices)), map(str, choices), fontsize=8)
            elif choices.get("log"):
                values, key = [math.log10(value) for value in values], f"log10 of {key}"
            axes.scatter(values, [trial.loss for trial in scored], c=colours)
            axes.set_xlabel(key)
        for axes in panels[len(space) + 1 :]:
            axes.set_visible(False)

    rows = math.ceil((len(space) + 1) / 3)
    return _svg(draw, 3, rows, (11, 2.4 * rows))
