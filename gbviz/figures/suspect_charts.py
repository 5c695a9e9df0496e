"""The charts of suspect rows: all of them against what was expected, and one among its like."""

from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from gbviz.arrays import Floats
from gbviz.data.classes import written
from gbviz.figures import theme
from gbviz.figures.chart import Chart
from gbviz.figures.lettering import plain
from gbviz.figures.panels import Panels, Row, axis, span
from gbviz.figures.tables import frame_table, rows_name
from gbviz.figures.theme import Style
from gbviz.studies.suspects.hints import CODE
from gbviz.studies.suspects.likeness import Explanation
from gbviz.studies.suspects.scoring import THRESHOLD

MOST_POINTS = 1_500
MOST_SUSPECTS = 500

Classes: TypeAlias = tuple[Any, ...]


def suspects_chart(
    suspects: pd.DataFrame, target_name: str = "target", data_name: str = ""
) -> Chart:
    # A code is no amount, and would squeeze all the other rows into a line.
    coded = (suspects.reindex(columns=["hint"])["hint"] == CODE) & (not suspects["suspect"].all())
    flagged = suspects[suspects["suspect"] & ~coded].nlargest(MOST_SUSPECTS, "score")
    others = suspects[~suspects["suspect"]]
    others = others.sample(min(len(others), MOST_POINTS), random_state=0)
    shown = pd.concat([others, flagged])

    classes, word = _classes_of(suspects), "line" if "line" in suspects else "row"
    panels = Panels(Row(max(280, 24 * len(classes))))
    columns = ["observed", "expected", "score", "suspect", "left_out"]
    listing = shown.filter(columns).reset_index(drop=True)
    listing.insert(0, word, (shown["line"] if word == "line" else shown.index).to_numpy())
    ranked = listing.sort_values("score", ascending=False)
    panels.tables[rows_name(len(shown), len(suspects))] = frame_table(ranked)

    count = int(suspects["suspect"].sum())
    if classes:
        caption = _draw_classes(panels, listing, target_name, classes)
        fault = f"{'has' if count == 1 else 'have'} a label that such rows seldom have"
    else:
        caption = _draw_amounts(panels, listing, target_name)
        fault = f"{'lies' if count == 1 else 'lie'} suspiciously far from what the other rows lead"
        fault += " one to expect"
    finding = f"{count:,} of {len(suspects):,} rows {fault}."
    if coded.any():
        caption += f' The {coded.sum():,} rows with a code for "missing" are not drawn.'
    if len(shown) < (~coded).sum():
        caption += f" Drawn from {len(shown):,} rows, the worst among them."
    title = f"{data_name}: suspect rows" if data_name else "Suspect rows"
    return panels.chart(title, finding, caption)


def _draw_amounts(panels: Panels, listing: pd.DataFrame, target_name: str) -> str:
    """Observed against expected. Returns the caption."""
    suspect = listing["suspect"]
    logs = _errors_are_ratios(listing[~suspect])
    (x, across), (y, up) = (
        _placed(f"{name.title()} {target_name}", listing[name].to_numpy(float), logs)
        for name in ("expected", "observed")
    )
    panel, ends = panels.panel("", across, up), np.array(across["range"])
    ends = 10**ends if logs else ends
    panel.line("As expected", ends, ends, theme.stroke(theme.PREDICTION, 1.5), hoverinfo="skip")
    others, flagged = theme.dots(theme.DATA, (~suspect).sum()), theme.outlier_dots(suspect.sum())
    groups = [("Other rows", ~suspect, others), ("Suspects", suspect, flagged)]
    if "left_out" in listing:
        ring = flagged | {"symbol": "diamond-open", "line": {"width": 1.5}}
        left_out = suspect & listing["left_out"]
        groups[1:] = [("Left out", left_out, flagged), ("Worth a look", suspect & ~left_out, ring)]
    for name, rows, marker in groups:
        panel.points(name, x[rows], y[rows], marker, **_hover(listing[rows]))
    caption = "Each expected value comes from a robust fit that never saw the row."
    if logs:
        caption += " The axes are logarithmic, since errors grow with the amount."
        caption += " Values of 0 or less sit at their low end." * bool(
            listing["observed"].min() <= 0
        )
    return caption


def _draw_classes(panels: Panels, listing: pd.DataFrame, target_name: str, classes: Classes) -> str:
    """A band of scores for each label, coloured by the likeliest class. Returns the caption."""
    x, suspect = listing["score"].to_numpy(), listing["suspect"]
    y = np.random.default_rng(0).uniform(-0.32, 0.32, len(x))
    y += [classes.index(label) for label in listing["observed"]]
    across = axis("Score: how doubtful the label is", x, [0, 1.2 * THRESHOLD], pad=0.02)
    panel = panels.panel("", across, _class_axis(f"Observed {target_name}", classes))
    line = theme.stroke(theme.NEUTRAL, 1, "dash")
    panel.shape("line", [THRESHOLD] * 2, [0, 1], in_data="x", line=line)
    ring = {"size": 13, "symbol": "diamond-open", "color": theme.OUTLIER}
    for at, label in enumerate(classes):
        rows = listing["expected"] == label
        marker = theme.dots(theme.CLASS_COLOURS[at], len(y) // 4, theme.CLASS_SYMBOLS[at])
        panel.points(f"Looks like {label}", x[rows], y[rows], marker, **_hover(listing[rows]))
    panel.points("Suspects", x[suspect], y[suspect], ring, hoverinfo="skip")
    return "The class that a row looks like comes from a robust fit that never saw it."


def _classes_of(suspects: pd.DataFrame) -> Classes:
    """A table that was saved and read again has lost its attributes."""
    if suspects["expected"].dtype.kind == "f" or "classes" in suspects.attrs:
        return tuple(suspects.attrs.get("classes", ()))
    return tuple(sorted({*suspects["observed"], *suspects["expected"]}, key=str))


def _class_axis(name: str, classes: Classes) -> Style:
    ticks: Style = {
        "tickvals": list(range(len(classes))),
        "ticktext": [plain(str(c), 20) for c in classes],
    }
    return axis(name, range=[-0.5, len(classes) - 0.5], showgrid=False, **ticks)


def _hover(listing: pd.DataFrame) -> Style:
    texts = [
        plain(f"{listing.columns[0]} {at}: {written(own, '.6g')}, expected {written(other, '.4g')}")
        for at, own, other, *_ in listing.itertuples(index=False)
    ]
    return {"hovertext": texts, "hoverinfo": "text"}


def likeness_chart(why: Explanation) -> Chart:
    panels, names = Panels(Row(70)), list(why.table.index)
    # One row a thousand times too large must not make all the others one dot.
    logs = bool(0 < 20 * why.targets.min() < why.targets.max())
    x, across = _placed(why.target_name, why.targets, logs)
    if why.classes:
        x = why.targets + np.resize([0, -0.1, 0.1, -0.2, 0.2], len(x))
        across = _class_axis(why.target_name, why.classes)
    panel = panels.panel("", across, axis("", range=[-1, 1], tickvals=[], ticktext=[]))
    apart, look = (
        np.linspace(-0.6, 0.6, len(x) - 1),
        {"hoverinfo": "text" if why.classes else "x+text"},
    )
    dots = theme.dots(theme.DATA, len(x))
    panel.points("Most similar rows", x[1:], apart, dots, hovertext=names[1:], **look)
    panel.points(names[0], x[:1], [0], theme.outlier_dots(1), hovertext=names[:1], **look)
    panels.tables["rows"] = frame_table(
        pd.DataFrame({"row": names, "observed": why.table.iloc[:, 0].to_numpy()})
    )
    caption = "Similar in the features that matter most to the target. Suspects are left out."
    return panels.chart(f"{names[0]} among similar rows", why.sentence, caption)


def _errors_are_ratios(ordinary: pd.DataFrame) -> bool:
    """Whether amounts' errors grow with them, at least as their root does."""
    amounts = ordinary[(ordinary["observed"] > 0) & (ordinary["expected"] > 0)]
    if len(amounts) < 10 or ordinary["observed"].min() < 0:
        return False
    amounts = amounts.assign(miss=(amounts["observed"] - amounts["expected"]).abs())
    ordered, third = amounts.sort_values("expected")[["expected", "miss"]], len(amounts) // 3
    low, high = ordered.head(third).median(), ordered.tail(third).median()
    return bool(high["miss"] > low["miss"] * np.sqrt(high["expected"] / low["expected"]))


def _placed(name: str, values: Floats, logs: bool) -> tuple[Floats, Style]:
    """Where the values are drawn, and their axis."""
    if not logs:
        return values, axis(name, values)
    values = np.maximum(values, values[values > 0].min() / 3)
    low, high = span(np.log10(values))
    ticks: Style = {"dtick": "D2"} if 0.7 < high - low < 3 else {}
    ticks |= {"tickformat": "~s" if low > 0 and high > 4 else "~g"}  # or 500000 precedes 1e+6
    return values, axis(name, type="log", range=[low, high], minorloglabels="complete", **ticks)
