"""Panels of an error against the round, and a histogram's outline, which several pages draw."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from gbviz.arrays import Floats
from gbviz.figures import theme
from gbviz.figures.chart import Moving
from gbviz.figures.layout.panels import Panel, Panels, axis, whole_axis
from gbviz.figures.theme import Style
from gbviz.studies.rounds.targets import ERROR_RATE, ErrorMetric
from gbviz.studies.wording import capitalised

LOG_FROM = 15  # a curve that falls by more than this factor needs a logarithmic axis
LOWEST_SHARE = 1e-4  # of the curve's top: a training loss can reach zero


class Curve(NamedTuple):
    values: Floats  # one for each round
    line: Style


def curves_panel(
    panels: Panels,
    heading: str,
    metric: str | ErrorMetric,
    curves: Mapping[str, Curve | tuple[Floats, Style]],
    name: str,
    counter: str = "Round",
    first: int = 0,
    since: int | None = None,
) -> Panel:
    """Draws curves of a metric against the round, with a cursor at the current round.

    With `since`, the axis holds only the rounds from then on, since the first fall dwarfs the rest.
    """
    numbers = first + np.arange(max(len(values) for values, _ in curves.values()), dtype=float)
    y_name = metric if isinstance(metric, str) else capitalised(metric.short_name)
    if is_rate := metric == ERROR_RATE:
        since = 1  # round 0 only guesses
    style, ends = error_axis(
        y_name, [values[since:] for values, _ in curves.values()], since is None
    )
    style |= {"tickformat": ".3~%", "hoverformat": ".1%"} if is_rate else {}
    panel = panels.panel(heading, whole_axis(counter, numbers), style, name)
    for label, (values, line) in curves.items():
        panel.line(label, numbers[: len(values)], values, line)
    cursor, line = Moving(np.column_stack([numbers, numbers])), theme.stroke(theme.PREDICTION, 1.5)
    panel.line(f"Current {counter.lower()}", cursor, ends, line, legend=False, hoverinfo="skip")
    return panel


def error_axis(name: str, curves: Sequence[Floats], may_be_log: bool) -> tuple[Style, list[float]]:
    """Returns an axis for error curves, logarithmic if they fall far, and its two ends."""
    values = np.concatenate(curves)
    values = values[np.isfinite(values)]
    high = float(values.max(initial=0)) or 1.0
    low = max(float(values.min(initial=high)), LOWEST_SHARE * high)
    if high < LOG_FROM * low or not may_be_log:
        extent = high - low or high
        ends = [max(low - 0.08 * extent, 0), high + 0.22 * extent]  # with room for a note
        return axis(name, range=ends), ends
    ends = [low / 1.5, high * 1.8]
    ticks: Style = {"dtick": 1}
    if ends[1] < 100 * ends[0]:  # too few powers of ten to read the scale by
        power = int(np.floor(np.log10(ends[0])))
        steps = [float(f"{digit}e{power + up}") for up in range(3) for digit in (1, 3)]
        ticks = {"tickvals": steps}
    tick_format = ".4~g" if ends[0] > 1e-4 and ends[1] < 1e4 else ".4~s"
    ticks |= {"tickformat": tick_format, "hoverformat": tick_format}  # listed ticks take the second
    return axis(name, type="log", range=np.log10(ends).tolist(), **ticks), ends


def histogram_outline(edges: Floats, counts: Floats) -> tuple[Floats, Floats]:
    """Returns x and y of a histogram's corners, starting and ending on the ground."""
    return np.repeat(edges, 2), np.pad(np.repeat(counts, 2), 1)
