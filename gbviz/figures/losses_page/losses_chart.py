"""Each loss, its gradient and its Hessian, drawn over a fit's residuals or margins."""

from abc import ABC, abstractmethod
from typing import NamedTuple

import numpy as np

from gbviz.arrays import Floats
from gbviz.core.losses import SquaredError
from gbviz.figures import theme
from gbviz.figures.chart import Chart, Table
from gbviz.figures.layout.curves import histogram_outline
from gbviz.figures.layout.lettering import plain
from gbviz.figures.layout.panels import Panel, Panels, Row, axis, span
from gbviz.figures.layout.tables import table_of
from gbviz.figures.theme import Style
from gbviz.studies import wording
from gbviz.studies.rounds import findings
from gbviz.studies.rounds.influence import Influence, LossCurves, ResidualInfluence

CURVE_POINTS, HISTOGRAM_BINS = 601, 41  # odd, so that a point and a bin lie on zero
LOG_LINK_POINTS = 150
MOST_MARKS = 60  # rows that are marked on each curve
# By the panels' documented names, in the order of the fields of `LossCurves`.
HEADINGS = {
    "loss": "Loss: what an error costs",
    "gradient": "Gradient: how hard a row pulls",
    "curvature": "Hessian: the gradient's slope",
}


class _YAxis(NamedTuple):
    name: str
    low: float
    high: float


class _LossPanels(ABC):
    """What the chart draws differently for residuals and for margins."""

    caption: str

    @abstractmethod
    def y_axes(self, curves: list[LossCurves]) -> list[_YAxis]:
        """Returns the y axes of the loss, the gradient and the Hessian."""

    @abstractmethod
    def draw_reference(self, panel: Panel, half_width: float) -> None:
        """Draws what the losses stand in for, if anything, in the panel of their values."""

    def extra_rows(self) -> list[Row]:
        """Returns the rows that `draw_extras` fills."""
        return []

    def draw_extras(self, panels: Panels) -> str:
        """Draws any panels that follow the common ones, and returns their part of the caption."""
        return ""


class _ResidualPanels(_LossPanels):
    def __init__(self, influence: ResidualInfluence) -> None:
        self._influence = influence
        scaled = [wording.loss_name(k) for k, loss in influence.losses.items() if loss.degree != 2]
        note = f"To give all the same units, δ scales {wording.listed(scaled)}." if scaled else ""
        self.caption = note

    def y_axes(self, curves: list[LossCurves]) -> list[_YAxis]:
        """The vertical axes for a regression loss, its gradient and its Hessian."""
        is_convex = all(each.hessian.min() >= 0 for each in curves)
        return [
            _YAxis("L(r)", *span(0, *(each.value for each in curves))),
            _YAxis("L′(r)", *span(0, *(each.gradient for each in curves))),
            _YAxis("L″(r)", -0.1 if is_convex else -1.0, 1.3),
        ]

    def draw_reference(self, panel: Panel, half_width: float) -> None:
        """Draws nothing: these losses stand in for no other."""

    def extra_rows(self) -> list[Row]:
        """One more row of panels if losses with a log link are shown, and otherwise none."""
        return [Row(190, (1, 1))] if self._influence.log_link_losses else []

    def draw_extras(self, panels: Panels) -> str:
        """Draws the losses with a log link, if any, and returns a note for the caption."""
        if not self._influence.log_link_losses:
            return ""
        panels.tables["amounts"] = _log_link_panels(panels, self._influence)
        return (
            "The losses for counts and amounts depend on the prediction too, and resist no "
            "outlier. They are scaled to match squared error near the mean label."
        )


class _MarginPanels(_LossPanels):
    caption = (
        "A margin is the log-odds of a row's class against the likeliest other class, so a row "
        "below 0 is wrong. The curves are for two classes."
    )

    def y_axes(self, curves: list[LossCurves]) -> list[_YAxis]:
        """The fixed vertical axes for a classification loss, its gradient and its Hessian."""
        # Fixed, because the exponential loss would dwarf the others. It leaves by the top.
        return [_YAxis("L(m)", -0.2, 5.0), _YAxis("−L′(m)", -0.1, 1.5), _YAxis("L″(m)", -0.2, 0.5)]

    def draw_reference(self, panel: Panel, half_width: float) -> None:
        """Draws the 0–1 loss as a dotted step, for comparison."""
        line = theme.stroke(theme.NEUTRAL, 2, "dot")
        panel.line("0–1 loss", [-half_width, 0, 0, half_width], [1, 1, 0, 0], line)


def losses_chart(influence: Influence, caption: str) -> Chart:
    """Returns the Losses page's chart: each loss, its derivatives, and the worst rows' part."""
    view = (
        _ResidualPanels(influence) if isinstance(influence, ResidualInfluence) else _MarginPanels()
    )
    quantity, half_width, values = (
        influence.quantity,
        influence.half_width,
        influence.residuals_or_margins,
    )
    x = np.linspace(-half_width, half_width, CURVE_POINTS)
    curves = {name: influence.curves(name, x) for name in influence.losses}
    edges = np.linspace(-half_width, half_width, HISTOGRAM_BINS + 1)
    counts = np.histogram(values.clip(-half_width, half_width), edges)[0]
    outline_x, outline_y = histogram_outline(edges, counts / counts.max())

    panels = Panels(Row(260, (1, 1, 1)), Row(28 * len(curves)), *view.extra_rows())
    across = axis(f"{quantity.capitalize()} {quantity[0]}", x, pad=0)
    y_axes = view.y_axes(list(curves.values()))
    for derivative, (panel_name, heading) in enumerate(HEADINGS.items()):
        y_name, low, high = y_axes[derivative]
        up = axis(y_name, range=[low, high], zeroline=True)
        panel = panels.panel(heading, across, up, panel_name)
        heights, shade = low + 0.3 * (high - low) * outline_y, theme.faded(theme.RESIDUAL, 0.22)
        panel.area(f"{quantity.capitalize()}s", outline_x, heights, shade)
        if 0 < influence.delta < half_width:
            _mark_delta(panel, influence.delta)
        for name, curve in curves.items():
            panel.line(wording.loss_label(name), x, curve[derivative], _loss_line(name))
        if panel_name != "curvature":
            _mark_worst(panel, influence, derivative)
        if derivative == 0:
            view.draw_reference(panel, half_width)

    ends = np.r_[edges[[0, -1]], values]
    edges = np.r_[ends.min(), edges[1:-1], ends.max()]
    panels.tables["curves"] = table_of(
        {"loss": name, quantity: x, "value": value, "gradient": gradient, "curvature": hessian}
        for name, (value, gradient, hessian) in curves.items()
    )
    bins = {f"{quantity}_from": edges[:-1], f"{quantity}_to": edges[1:]}
    panels.tables["histogram"] = bins | {"training_rows": counts}
    panels.tables["pull"] = _gradient_share_panel(panels, influence)
    end_bars = f"The end bars of the histogram take in all {quantity}s beyond them."
    is_cut = np.abs(values).max() > half_width
    notes = (caption, view.caption, end_bars if is_cut else "", view.draw_extras(panels))
    caption, finding = " ".join(filter(None, notes)), influence.finding()
    score = findings.score_line(influence.held_out)
    return panels.chart(f"How each loss treats a {quantity}", finding, caption, scores=[score])


def _loss_line(name: str) -> Style:
    """The line style of a loss: its colour, width and dash."""
    return theme.stroke(theme.loss_colour(name), 2.5, theme.loss_dash(name))


def _mark_worst(panel: Panel, influence: Influence, derivative: int) -> None:
    """Marks the outliers or the worst-fitted rows on each curve, as far as the axis reaches."""
    x = influence.residuals_or_margins[influence.worst_rows]
    x = x[np.abs(x) <= influence.half_width][:MOST_MARKS]
    if len(x):
        y = np.concatenate([influence.curves(name, x)[derivative] for name in influence.losses])
        is_known = influence.is_outlier.any()
        marker = theme.outlier_dots(1) | {"size": 8} if is_known else theme.dots(theme.RESIDUAL, 1)
        label = f"{wording.capitalised(influence.worst_noun)}s"
        panel.points(label, np.tile(x, len(influence.losses)), y, marker)


def _mark_delta(panel: Panel, delta: float) -> None:
    """Draws a labelled vertical line at −δ and at δ."""
    for x, text, anchor in ((-delta, "−δ", "right"), (delta, "δ", "left")):
        panel.shape("line", (x, x), (0, 1), in_data="x", line=theme.stroke(theme.NEUTRAL, 1, "dot"))
        panel.note(text, x, 1, in_data="x", yanchor="top", xanchor=anchor)


def _gradient_share_panel(panels: Panels, influence: Influence) -> Table:
    """Draws the worst rows' share of the gradient under each loss, and returns its table."""
    names, title = list(influence.losses), "Share of the total |gradient|"
    shares = np.array([influence.worst_gradient_share(name) for name in names])
    worst = len(influence.worst_rows)
    heading = f"How much of the gradient comes from {wording.counted(worst, influence.worst_noun)}"
    across = axis(title, range=[0, 1.9 * shares.max() or 1], tickformat=".0%")
    panel = panels.panel(heading, across, {"autorange": "reversed", "visible": False}, "pull")
    colours = {"color": [theme.loss_colour(name) for name in names]}
    bars = {"type": "bar", "orientation": "h", "marker": colours, "hoverinfo": "x"}
    labels = [plain(wording.loss_label(name), 30) for name in names]
    panel.add(title, x=shares, y=np.arange(len(names)), hovertext=labels, legend=False, **bars)
    for place, (label, share) in enumerate(zip(labels, shares, strict=True)):
        panel.note(f"{label} {share:.1%}", share, place, in_data="xy", xanchor="left", xshift=4)
    return table_of([{"loss": names, "worst_rows": worst, "share": shares}])


def _log_link_panels(panels: Panels, influence: ResidualInfluence) -> Table:
    """Draws the log-link losses at one prediction and at one residual, and returns their table."""
    losses = [name for name in influence.losses if name == SquaredError.name]
    losses += influence.log_link_losses
    mean, parts = influence.mean, []

    def draw(heading: str, across: Style, x: Floats, r: Floats, mu: Floats, name: str) -> None:
        values = {loss: influence.loss_at(loss, r, mu) for loss in losses}
        panel = panels.panel(heading, across, axis("L", 0, *values.values()), name)
        for loss, value in values.items():
            panel.line(wording.loss_label(loss), x, value, _loss_line(loss))
            parts.append({"loss": loss, "predicted": mu, "residual": r, "value": value})

    r, mu = mean * np.linspace(-0.98, 2, LOG_LINK_POINTS), np.full(LOG_LINK_POINTS, mean)
    heading = f"Counts and amounts: the loss at a prediction of {wording.number(mean)}"
    draw(heading, axis("Residual r", r, pad=0), r, r, mu, "amounts")
    r, mu = np.full(LOG_LINK_POINTS, mean / 2), mean * np.linspace(0.4, 3, LOG_LINK_POINTS)
    heading = f"A residual of +{wording.number(mean / 2)} at other predictions"
    draw(heading, axis("Prediction μ", mu, pad=0), mu, r, mu, "same miss")
    return table_of(parts)
