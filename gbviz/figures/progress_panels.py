"""The panels that say when to stop: the error by round, and the residuals' histogram."""

from collections.abc import Sequence

import numpy as np

from gbviz.arrays import Floats
from gbviz.figures import theme
from gbviz.figures.chart import Moving
from gbviz.figures.panels import Panel, Panels, axis
from gbviz.figures.stage import Stage
from gbviz.figures.theme import Style
from gbviz.studies.rounds.replay import Replay
from gbviz.studies.wording import number

HISTOGRAM_BINS = 21
LOG_FROM = 15  # a curve that falls by more than this factor needs a logarithmic axis
DEEPEST = 1e-4  # of the curve's top: a training loss can reach zero


def loss_panel(panels: Panels, replay: Replay) -> Panel:
    history, best = replay.history, replay.best_round
    colour = theme.loss_colour(replay.model.settings.loss)
    curves = {"Training loss": (history["train_loss"].to_numpy(), theme.stroke(colour, 2, "dot"))}
    if best is not None:
        curves["Held-out loss"] = history["test_loss"].to_numpy(), theme.stroke(colour, 2.5)
    panel = curves_panel(panels, "Loss by round", "Mean loss", curves)
    if best is not None:
        if best < replay.rounds:
            shade = {"fillcolor": theme.faded(theme.NEUTRAL, 0.13), "line": {"width": 0}}
            panel.shape("rect", (best, replay.rounds), (0, 1), in_data="x", **shade)
        on_left = best < replay.rounds / 2
        text = f"best round: {best}" + ", then overfitting" * on_left
        anchors = {"xanchor": "left" if on_left else "right", "yanchor": "top"}
        panel.note(text, best, 1, in_data="x", font={"size": 12}, **anchors)
        star = {"color": colour, "size": 11, "symbol": "star"}
        panel.points("Best round", [best], [history["test_loss"][best]], star, legend=False)
    return panel


def curves_panel(
    panels: Panels,
    heading: str,
    measure: str,
    curves: dict[str, tuple[Floats, Style]],
    counter: str = "Round",
    first: int = 0,
) -> Panel:
    """Curves against the round, with a cursor at the current one."""
    numbers = first + np.arange(max(len(values) for values, _ in curves.values()), dtype=float)
    style, ends = error_axis(measure, [values for values, _ in curves.values()])
    panel = panels.panel(heading, axis(counter, numbers, pad=0.012, tickformat="d"), style)
    for name, (values, line) in curves.items():
        panel.line(name, numbers[: len(values)], values, line)
    cursor, line = Moving(np.column_stack([numbers, numbers])), theme.stroke(theme.PREDICTION, 1.5)
    panel.line(f"Current {counter.lower()}", cursor, ends, line, legend=False, hoverinfo="skip")
    return panel


def error_axis(name: str, curves: Sequence[Floats]) -> tuple[Style, list[float]]:
    """The axis, and its two ends in data units."""
    values = np.concatenate(curves)
    values = values[np.isfinite(values)]
    high = float(values.max(initial=0)) or 1.0
    low = max(float(values.min(initial=high)), DEEPEST * high)
    if high < LOG_FROM * low:
        return axis(name, range=[0, 1.15 * high]), [0, 1.15 * high]
    ends = [low / 1.5, high * 1.8]
    ticks: Style = {"dtick": 1}
    if ends[1] < 100 * ends[0]:  # too few powers of ten to read the scale by
        power = int(np.floor(np.log10(ends[0])))
        steps = [float(f"{digit}e{power + up}") for up in range(3) for digit in (1, 3)]
        ticks = {"tickvals": steps, "ticktext": [number(step) for step in steps]}
    return axis(name, type="log", range=np.log10(ends).tolist(), **ticks), ends


def histogram_panel(panels: Panels, stage: Stage) -> None:
    residuals = stage.all_residuals[:, stage.data.is_train]
    reach = float(np.quantile(np.abs(residuals[0]), 0.98)) * 1.1 if residuals.size else 0.0
    edges = np.linspace(-1, 1, HISTOGRAM_BINS + 1) * (reach or 1.0)
    # The end bins take in all that lies beyond them.
    bins = np.clip((residuals - edges[0]) / (edges[1] - edges[0]), 0, HISTOGRAM_BINS - 1)
    cells = bins.astype(int) + HISTOGRAM_BINS * np.arange(len(bins))[:, None]
    counts = np.bincount(cells.ravel(), minlength=len(bins) * HISTOGRAM_BINS)
    x, y = histogram_outline(edges, counts.reshape(len(bins), -1).astype(float))
    top = 1.25 * max(float(y.max()), 1)
    panel = panels.panel("Training residuals", axis("Residual", x), axis("Rows", range=[0, top]))
    panel.area("Histogram", x, Moving(y), theme.faded(theme.RESIDUAL, 0.6), legend=False)

    sums = stage.replay.history["residual_sum"].to_numpy()
    sums = np.where(np.abs(sums) < 1e-6 * stage.replay.model.link.spread, 0, sums)
    texts = {"mode": "text", "textposition": "bottom left", "hoverinfo": "skip"}
    labels = Moving(np.array([[f"sum {number(total)}"] for total in sums]))
    panel.add("Sum", x=[edges[-1]], y=[top * 0.97], text=labels, legend=False, **texts)


def histogram_outline(edges: Floats, counts: Floats) -> tuple[Floats, Floats]:
    """The corners of the bars, from the ground on the left to the ground on the right."""
    padding = [(0, 0)] * (counts.ndim - 1) + [(1, 1)]
    return np.repeat(edges, 2), np.pad(np.repeat(counts, 2, axis=-1), padding)
