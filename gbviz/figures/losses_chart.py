"""Loss, gradient and curvature against the residual or the margin, over those that a fit has."""

import numpy as np

from gbviz.core.losses import SquaredError
from gbviz.figures import theme
from gbviz.figures.chart import Chart, Table
from gbviz.figures.lettering import plain
from gbviz.figures.panels import Panels, Row, axis, span
from gbviz.figures.progress_panels import histogram_outline
from gbviz.figures.tables import table_of
from gbviz.studies import wording
from gbviz.studies.rounds import findings
from gbviz.studies.rounds.influence import Influence, OfResiduals

HEADINGS = (
    ("Loss: what a miss costs", "L({})"),
    ("Gradient: how hard a row pulls", "L′({})"),
    ("Curvature: how the pull grows", "L″({})"),
)

# The exponential loss would dwarf the others, so it leaves the top of these.
OF_MARGINS = ("L({})", -0.2, 5.0), ("−L′({})", -0.1, 1.5), ("L″({})", -0.2, 0.5)
SCALING = {
    "residual": "Absolute and quantile loss are multiplied by δ, to give all the same units.",
    "margin": "A margin is the log-odds of a row's own class against its strongest rival, so a row "
    "below 0 is wrong. The curves are for two classes.",
}


def losses_chart(influence: Influence, caption: str) -> Chart:
    names = list(influence.losses)
    miss, reach = influence.miss, influence.reach
    of_residuals = influence if isinstance(influence, OfResiduals) else None
    r = np.linspace(-reach, reach, 601)
    edges = np.linspace(-reach, reach, 42)
    counts = np.histogram(influence.misses.clip(-reach, reach), edges)[0]
    curves = {name: influence.curves(name, r) for name in names}

    below = [Row(190, (1, 1))] * bool(of_residuals and of_residuals.amounts)
    panels = Panels(Row(230, (1, 1, 1)), Row(25 * len(names)), *below)
    for order, (heading, symbol) in enumerate(HEADINGS):
        values = [own[order] for own in curves.values()]
        low, high = span(0, *values) if order < 2 else (-1.0, 1.3)
        if not of_residuals:
            symbol, low, high = OF_MARGINS[order]
        up = axis(symbol.format(miss[0]), range=[low, high], zeroline=True)
        across = axis(f"{miss.capitalize()} {miss[0]}", r, pad=0)
        panel = panels.panel(heading, across, up, heading.split(":")[0].lower())
        heights = low + 0.3 * (high - low) * histogram_outline(edges, counts / counts.max())[1]
        shade = theme.faded(theme.RESIDUAL, 0.22)
        panel.area(f"{miss.capitalize()}s", np.repeat(edges, 2), heights, shade)
        for side in (-influence.delta, influence.delta) if 0 < influence.delta < reach else ():
            marker = theme.stroke(theme.NEUTRAL, 1, "dot")
            panel.shape("line", (side, side), (0, 1), in_data="x", line=marker)
            text, anchor = ("δ", "left") if side > 0 else ("−δ", "right")
            panel.note(text, side, 1, in_data="x", yanchor="top", xanchor=anchor)
        for name, own in curves.items():
            line = theme.stroke(theme.loss_colour(name), 2.5, theme.loss_dash(name))
            panel.line(wording.loss_label(name), r, own[order], line)
        if not (of_residuals or order):
            line = theme.stroke(theme.NEUTRAL, 2, "dot")
            panel.line("0–1 loss", [-reach, 0, 0, reach], [1, 1, 0, 0], line)

    shares = np.array([influence.worst_share(name) for name in names])
    heading = f"Pull of the worst 1% ({wording.counted(influence.worst_rows, 'row')})"
    across = axis("Share of the total pull", range=[0, 1.9 * shares.max() or 1], tickformat=".0%")
    panel = panels.panel(heading, across, {"autorange": "reversed", "visible": False}, "pull")
    places = np.arange(len(names))
    colours = {"color": [theme.loss_colour(name) for name in names]}
    bars = {"type": "bar", "orientation": "h", "marker": colours, "hoverinfo": "x"}
    labels = [plain(wording.loss_label(name), 30) for name in names]
    panel.add("Share of the total pull", x=shares, y=places, hovertext=labels, legend=False, **bars)
    for place, (label, share) in enumerate(zip(labels, shares, strict=True)):
        panel.note(f"{label} {share:.1%}", share, place, in_data="xy", xanchor="left", xshift=4)
    ends = np.r_[edges[[0, -1]], influence.misses]
    edges = np.r_[ends.min(), edges[1:-1], ends.max()]
    panels.tables = {
        "curves": table_of(
            {"loss": name, miss: r, "value": value, "gradient": slope, "curvature": bend}
            for name, (value, slope, bend) in curves.items()
        ),
        "histogram": {
            f"{miss}_from": edges[:-1],
            f"{miss}_to": edges[1:],
            "training_rows": counts,
        },
        "pull": table_of([{"loss": names, "worst_rows": influence.worst_rows, "share": shares}]),
    }
    caption += f" {SCALING[miss]} The end bars of the histogram take in all {miss}s beyond them."
    if of_residuals and of_residuals.amounts:
        panels.tables["amounts"] = _amount_panels(panels, of_residuals)
        caption += (
            " The losses for counts and amounts depend on the prediction too, and resist no "
            "outlier. They are scaled to match squared error near the mean label."
        )
    finding = findings.influence_finding(influence)
    score = findings.score_line(influence.held_out)
    return panels.chart(f"How each loss treats a {miss}", finding, caption, scores=[score])


def _amount_panels(panels: Panels, influence: OfResiduals) -> Table:
    """Two cuts through each loss: at one prediction, and at one residual."""
    mean, parts = influence.mean, []
    residuals, predictions = mean * np.linspace(-0.98, 2, 150), mean * np.linspace(0.4, 3, 150)
    at_mean = f"Counts and amounts: a miss at a prediction of {wording.number(mean)}"
    elsewhere = f"A miss of +{wording.number(mean / 2)} at other predictions"
    for heading, across, x, r, predicted, own in (
        (at_mean, "Residual r", residuals, residuals, np.full(150, mean), "amounts"),
        (elsewhere, "Prediction μ", predictions, np.full(150, mean / 2), predictions, "same miss"),
    ):
        losses = {SquaredError.name: SquaredError(), **influence.amounts}
        costs = {name: influence.cost(name, r, predicted) for name in losses}
        panel = panels.panel(heading, axis(across, x, pad=0), axis("L", 0, *costs.values()), own)
        for name, cost in costs.items():
            line = theme.stroke(theme.loss_colour(name), 2.5, theme.loss_dash(name))
            panel.line(wording.loss_label(name), x, cost, line)
            parts.append({"loss": name, "predicted": predicted, "residual": r, "value": cost})
    return table_of(parts)
