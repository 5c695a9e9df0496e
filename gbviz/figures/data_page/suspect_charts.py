"""The charts of suspect rows: all of them against what was expected, and one among similar rows."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple, TypeAlias

import numpy as np
import pandas as pd

from gbviz.arrays import Floats
from gbviz.data.classes import written
from gbviz.figures import theme
from gbviz.figures.chart import Chart
from gbviz.figures.layout.lettering import plain
from gbviz.figures.layout.panels import Panels, Row, axis, span
from gbviz.figures.layout.tables import frame_table, rows_name
from gbviz.figures.theme import Style
from gbviz.studies.suspects.hints import CODE
from gbviz.studies.suspects.scoring import THRESHOLD
from gbviz.studies.suspects.similar_rows import Explanation

MOST_POINTS = 1_500
MOST_SUSPECTS = 500
LOG_RATIO = 20  # of the largest label to the least, beyond which a linear axis merges the small
FEWEST_FOR_TREND = 10  # rows, so that the median of a third of them rests on three

Classes: TypeAlias = tuple[Any, ...]


def suspects_chart(
    suspects: pd.DataFrame, target_name: str = "target", data_name: str = ""
) -> Chart:
    """Returns a chart of `find_suspects`' rows, observed against expected, with suspects marked."""
    # A code is no amount, and would squeeze all the other rows into a line.
    coded = (suspects.reindex(columns=["hint"])["hint"] == CODE) & (not suspects["suspect"].all())
    flagged = suspects[suspects["suspect"] & ~coded].nlargest(MOST_SUSPECTS, "score")
    others = suspects[~suspects["suspect"]]
    others = others.sample(min(len(others), MOST_POINTS), random_state=0)
    shown = pd.concat([others, flagged])

    classes, row_noun = _classes_of(suspects), "line" if "line" in suspects else "row"
    panels = Panels(Row(max(280, 24 * len(classes))))
    columns = ["observed", "expected", "score", "suspect", "left_out"]
    listing = shown.filter(columns).reset_index(drop=True)
    listing.insert(0, row_noun, (shown["line"] if row_noun == "line" else shown.index).to_numpy())
    ranked = listing.sort_values("score", ascending=False)
    panels.tables[rows_name(len(shown), len(suspects))] = frame_table(ranked)

    count, drawing = int(suspects["suspect"].sum()), _drawing_for(classes)
    caption = drawing.draw_rows(panels, listing, target_name)
    finding = f"{count:,} of {len(suspects):,} rows {drawing.fault[0 if count == 1 else 1]}."
    if coded.any():
        caption += f' The {coded.sum():,} rows with a code for "missing" are not drawn.'
    if len(shown) < (~coded).sum():
        caption += f" Drawn from {len(shown):,} rows, the worst among them."
    title = f"{data_name}: suspect rows" if data_name else "Suspect rows"
    return panels.chart(title, finding, caption)


class _Placing(NamedTuple):
    """Where some labels go along one axis."""

    x: Floats
    axis: Style
    hover: str  # plotly's `hoverinfo`


@dataclass(frozen=True)
class _Drawing(ABC):
    """What these charts draw differently for each kind of target."""

    classes: Classes

    fault: ClassVar[tuple[str, str]]  # what one suspect row does, and what several do

    @abstractmethod
    def draw_rows(self, panels: Panels, listing: pd.DataFrame, target_name: str) -> str:
        """Draws the rows with the suspects marked, and returns the caption."""

    @abstractmethod
    def place(self, name: str, targets: Floats) -> _Placing:
        """Lays a few labels out along an axis of this name."""


class _AmountDrawing(_Drawing):
    fault = (
        "lies suspiciously far from what the other rows lead one to expect",
        "lie suspiciously far from what the other rows lead one to expect",
    )

    def draw_rows(self, panels: Panels, listing: pd.DataFrame, target_name: str) -> str:
        """Draws observed against expected amounts, and returns the caption."""
        suspect = listing["suspect"]
        is_log = _errors_are_ratios(listing[~suspect])
        (x, across), (y, up) = (
            _positions_and_axis(
                f"{name.title()} {target_name}", listing[name].to_numpy(float), is_log
            )
            for name in ("expected", "observed")
        )
        panel, ends = panels.panel("", across, up), np.array(across["range"])
        ends = 10**ends if is_log else ends
        panel.line("As expected", ends, ends, theme.stroke(theme.PREDICTION, 1.5), hoverinfo="skip")
        others, flagged = (
            theme.dots(theme.DATA, (~suspect).sum()),
            theme.outlier_dots(suspect.sum()),
        )
        groups = [("Other rows", ~suspect, others), ("Suspects", suspect, flagged)]
        if "left_out" in listing:
            ring = flagged | {"symbol": "diamond-open", "line": {"width": 1.5}}
            left_out = suspect & listing["left_out"]
            groups[1:] = [
                ("Left out", left_out, flagged),
                ("Worth a look", suspect & ~left_out, ring),
            ]
        for name, rows, marker in groups:
            panel.points(name, x[rows], y[rows], marker, **_hover(listing[rows]))
        caption = "Each expected value comes from a robust fit that never saw the row."
        if is_log:
            caption += " The axes are logarithmic, since errors grow with the amount."
            if listing["observed"].min() <= 0:
                caption += " Values of 0 or less sit at their low end."
        return caption

    def place(self, name: str, targets: Floats) -> _Placing:
        """Puts amounts at their values, on a log axis if they differ greatly."""
        is_log = bool(0 < LOG_RATIO * targets.min() < targets.max())
        return _Placing(*_positions_and_axis(name, targets, is_log), "x+text")


class _ClassDrawing(_Drawing):
    fault = "has a label that such rows seldom have", "have a label that such rows seldom have"

    def draw_rows(self, panels: Panels, listing: pd.DataFrame, target_name: str) -> str:
        """Draws each label's rows by score, coloured by likeliest class. Returns the caption."""
        x, suspect = listing["score"].to_numpy(), listing["suspect"]
        y = np.random.default_rng(0).uniform(-0.32, 0.32, len(x))
        y += [self.classes.index(label) for label in listing["observed"]]
        across = axis("Score: how doubtful the label is", x, [0, 1.2 * THRESHOLD], pad=0.02)
        panel = panels.panel("", across, _class_axis(f"Observed {target_name}", self.classes))
        line = theme.stroke(theme.NEUTRAL, 1, "dash")
        panel.shape("line", [THRESHOLD] * 2, [0, 1], in_data="x", line=line)
        ring = {"size": 13, "symbol": "diamond-open", "color": theme.OUTLIER}
        for at, label in enumerate(self.classes):
            rows = listing["expected"] == label
            marker = theme.dots(theme.CLASS_COLOURS[at], len(y) // 4, theme.CLASS_SYMBOLS[at])
            panel.points(f"Looks like {label}", x[rows], y[rows], marker, **_hover(listing[rows]))
        panel.points("Suspects", x[suspect], y[suspect], ring, hoverinfo="skip")
        return "The class that a row looks like comes from a robust fit that never saw it."

    def place(self, name: str, targets: Floats) -> _Placing:
        """Puts labels near their class's tick, a little apart."""
        apart = np.resize([0, -0.1, 0.1, -0.2, 0.2], len(targets))
        return _Placing(targets + apart, _class_axis(name, self.classes), "text")


def _drawing_for(classes: Classes) -> _Drawing:
    """Returns the way to draw a target with these classes, or with none."""
    return _ClassDrawing(classes) if classes else _AmountDrawing(classes)


def _classes_of(suspects: pd.DataFrame) -> Classes:
    """Returns a table of suspects' classes, or () for amounts, even after a trip through a file."""
    if suspects["expected"].dtype.kind == "f" or "classes" in suspects.attrs:
        return tuple(suspects.attrs.get("classes", ()))
    return tuple(sorted({*suspects["observed"], *suspects["expected"]}, key=str))


def _class_axis(name: str, classes: Classes) -> Style:
    """Returns an axis with a tick for each class."""
    ticks: Style = {
        "tickvals": list(range(len(classes))),
        "ticktext": [plain(str(c), 20) for c in classes],
    }
    return axis(name, range=[-0.5, len(classes) - 0.5], showgrid=False, **ticks)


def _hover(listing: pd.DataFrame) -> Style:
    """Returns each row's hover text: its number, and its observed and expected label."""
    noun = listing.columns[0]
    texts = [
        plain(f"{noun} {at}: {written(observed, '.6g')}, expected {written(expected, '.4g')}")
        for at, observed, expected, *_ in listing.itertuples(index=False)
    ]
    return {"hovertext": texts, "hoverinfo": "text"}


def likeness_chart(why: Explanation) -> Chart:
    """Returns a chart of one suspect's label among the labels of the most similar rows."""
    panels, names = Panels(Row(70)), list(why.table.index)
    x, across, hover = _drawing_for(why.classes).place(why.target_name, why.targets)
    panel = panels.panel("", across, axis("", range=[-1, 1], tickvals=[], ticktext=[]))
    apart = np.linspace(-0.6, 0.6, len(x) - 1)
    dots = theme.dots(theme.DATA, len(x))
    panel.points("Most similar rows", x[1:], apart, dots, hovertext=names[1:], hoverinfo=hover)
    panel.points(names[0], x[:1], [0], theme.outlier_dots(1), hovertext=names[:1], hoverinfo=hover)
    panels.tables["rows"] = frame_table(
        pd.DataFrame({"row": names, "observed": why.table.iloc[:, 0].to_numpy()})
    )
    caption = "Similar in the features that matter most to the target. Suspects are left out."
    return panels.chart(f"{names[0]} among similar rows", why.sentence, caption)


def _errors_are_ratios(ordinary: pd.DataFrame) -> bool:
    """Tells whether errors grow at least as the amount's square root, and so need log axes."""
    amounts = ordinary[(ordinary["observed"] > 0) & (ordinary["expected"] > 0)]
    if len(amounts) < FEWEST_FOR_TREND or ordinary["observed"].min() < 0:
        return False
    amounts = amounts.assign(error=(amounts["observed"] - amounts["expected"]).abs())
    ordered, third = amounts.sort_values("expected")[["expected", "error"]], len(amounts) // 3
    low, high = ordered.head(third).median(), ordered.tail(third).median()
    return bool(high["error"] > low["error"] * np.sqrt(high["expected"] / low["expected"]))


def _positions_and_axis(name: str, values: Floats, is_log: bool) -> tuple[Floats, Style]:
    """Returns where to draw the values, and their axis. A log axis puts 0 at its low end."""
    if not is_log:
        return values, axis(name, values)
    values = np.maximum(values, values[values > 0].min() / 3)
    low, high = span(np.log10(values))
    ticks: Style = {"dtick": "D2"} if 0.7 < high - low < 3 else {}
    ticks |= {"tickformat": "~s" if low > 0 and high > 4 else "~g"}  # or 500000 precedes 1e+6
    return values, axis(name, type="log", range=[low, high], minorloglabels="complete", **ticks)
