"""The charts of suspect rows: all of them against what was expected, and one among its like."""

import numpy as np
import pandas as pd

from gbviz.arrays import Floats
from gbviz.figures import theme
from gbviz.figures.chart import Chart
from gbviz.figures.lettering import plain
from gbviz.figures.panels import Panels, Row, axis, span
from gbviz.figures.tables import frame_table, rows_name
from gbviz.figures.theme import Style
from gbviz.studies.suspects.hints import CODE
from gbviz.studies.suspects.likeness import Explanation

MOST_POINTS = 1_500
MOST_SUSPECTS = 500


def suspects_chart(
    suspects: pd.DataFrame, target_name: str = "target", data_name: str = ""
) -> Chart:
    # A code is no amount, and would squeeze all the other rows into a line.
    coded = (suspects.reindex(columns=["hint"])["hint"] == CODE) & (not suspects["suspect"].all())
    flagged = suspects[suspects["suspect"] & ~coded].nlargest(MOST_SUSPECTS, "score")
    others = suspects[~suspects["suspect"]]
    others = others.sample(min(len(others), MOST_POINTS), random_state=0)
    shown = pd.concat([others, flagged])

    panels, word = Panels(Row(280)), "line" if "line" in suspects else "row"
    listing = shown[["observed", "expected", "score", "suspect"]].reset_index(drop=True)
    listing.insert(0, word, (shown["line"] if word == "line" else shown.index).to_numpy())
    ranked = listing.sort_values("score", ascending=False)
    panels.tables[rows_name(len(shown), len(suspects))] = frame_table(ranked)

    logs = _errors_are_ratios(others)
    (x, across), (y, up) = (
        _placed(f"{name.title()} {target_name}", shown[name].to_numpy(float), logs)
        for name in ("expected", "observed")
    )
    panel, ends = panels.panel("", across, up), np.array(across["range"])
    ends = 10**ends if logs else ends
    panel.line("As expected", ends, ends, theme.stroke(theme.PREDICTION, 1.5), hoverinfo="skip")
    for name, rows, marker in (
        ("Other rows", ~listing["suspect"], theme.dots(theme.DATA, len(others))),
        ("Suspects", listing["suspect"], theme.outlier_dots(len(flagged))),
    ):
        cells = listing.loc[rows, [word, "observed", "expected"]].itertuples(index=False)
        texts = [plain("{} {}: {:.6g}, expected {:.4g}".format(word, *each)) for each in cells]
        panel.points(name, x[rows], y[rows], marker, hovertext=texts, hoverinfo="text")

    count = int(suspects["suspect"].sum())
    finding = (
        f"{count:,} of {len(suspects):,} rows {'lies' if count == 1 else 'lie'} suspiciously far "
        "from what the other rows lead one to expect."
    )
    caption = "Each expected value comes from a robust fit that never saw the row."
    if logs:
        caption += " The axes are logarithmic, since errors grow with the amount."
        caption += " Values of 0 or less sit at their low end." * bool(shown["observed"].min() <= 0)
    if coded.any():
        caption += f' The {coded.sum():,} rows with a code for "missing" are not drawn.'
    if len(shown) < (~coded).sum():
        caption += f" Drawn from {len(shown):,} rows, the worst among them."
    title = f"{data_name}: suspect rows" if data_name else "Suspect rows"
    return panels.chart(title, finding, caption)


def likeness_chart(why: Explanation) -> Chart:
    panels, names = Panels(Row(70)), list(why.table.index)
    # One row a thousand times too large must not make all the others one dot.
    logs = bool(0 < 20 * why.targets.min() < why.targets.max())
    x, across = _placed(why.target_name, why.targets, logs)
    panel = panels.panel("", across, axis("", range=[-1, 1], tickvals=[], ticktext=[]))
    apart, look = np.linspace(-0.6, 0.6, len(x) - 1), {"hoverinfo": "x+text"}
    dots = theme.dots(theme.DATA, len(x))
    panel.points("Most similar rows", x[1:], apart, dots, hovertext=names[1:], **look)
    panel.points(names[0], x[:1], [0], theme.outlier_dots(1), hovertext=names[:1], **look)
    panels.tables["rows"] = frame_table(pd.DataFrame({"row": names, "observed": why.targets}))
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
    return values, axis(name, type="log", range=[low, high], minorloglabels="complete", **ticks)
