"""The rows of a replay that get drawn, and the marks that several charts make with them."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from gbviz.arrays import Floats, Ints, Mask
from gbviz.data.arguments import is_whole
from gbviz.data.dataset import Dataset
from gbviz.data.edits import is_one_line
from gbviz.errors import InputError
from gbviz.figures import theme
from gbviz.figures.chart import Moving, plain
from gbviz.figures.panels import Panel, axis, evenly
from gbviz.figures.theme import Style
from gbviz.models.encoding import Column
from gbviz.models.model import Model, Staged
from gbviz.studies import wording
from gbviz.studies.rounds.replay import Replay

MOST_POINTS = 2_000
MOST_CURVE_POINTS = 600
MOST_TICKS = 12


@dataclass(frozen=True, eq=False)
class Group:
    """Rows that share a marker."""

    name: str
    rows: Mask
    symbol: str

    def marker(self, colour: str) -> Style:
        count = len(self.rows)
        if self.symbol.startswith("diamond"):
            return theme.outlier_dots(count) | {"symbol": self.symbol}
        return theme.dots(colour, count, self.symbol)


def groups_of(data: Dataset) -> Iterator[Group]:
    kinds = (
        Group("Training rows", data.is_train & ~data.is_outlier, "circle"),
        Group("Held-out rows", data.is_test & ~data.is_outlier, "circle-open"),
        Group("Outliers", data.is_train & data.is_outlier, "diamond"),
        Group("Held-out outliers", data.is_test & data.is_outlier, "diamond-open"),
    )
    return (group for group in kinds if group.rows.any())


def row_labels(data: Dataset, rows: Ints) -> list[str]:
    if data.lines is None:
        return [f"row {row}" for row in rows]
    return [f"line {line}" if line else "added" for line in data.lines[rows]]


class Stage:
    """A sample of a replay's rows, with their predictions at every round."""

    def __init__(self, replay: Replay, rows: Ints) -> None:
        self.replay, self.rows = replay, rows
        self.data = replay.dataset.take(rows)
        self.frames = replay.frames(self.data.features)
        self.groups = list(groups_of(self.data))
        # One array for each group, so that the player gets it once however often it is used.
        self._parts = {group.name: self.frames[:, group.rows] for group in self.groups}
        self._labels = np.array(row_labels(replay.dataset, rows))

    def predicted(self, group: Group) -> Moving:
        return Moving(self._parts[group.name])

    def observed(self, group: Group) -> Floats:
        return self.data.target[group.rows]

    def residuals(self, group: Group) -> Moving:
        return Moving(self._parts[group.name], self.observed(group))

    @cached_property
    def all_residuals(self) -> Floats:
        return self.data.target - self.frames

    def scatter(
        self,
        panel: Panel,
        x: Floats | Callable[[Group], Any],
        y: Callable[[Group], Any],
        colour: str,
        *,
        legend: bool = True,
    ) -> None:
        for group in self.groups:
            across = x(group) if callable(x) else x[group.rows]
            labels = self._labels[group.rows].tolist()
            marker = group.marker(colour)
            panel.points(group.name, across, y(group), marker, hovertext=labels, legend=legend)

    def caption(self, *others: Staged, of: int | None = None) -> str:
        """`of` is how many rows the chart would show if it could; by default, all."""
        total = of or len(self.replay.dataset)
        caption = caption_of(self.replay, *others)
        if len(self.rows) >= total:
            return caption
        return (
            f"{caption} Drawn from a fixed sample of {len(self.rows):,} of {total:,} rows, which "
            "keeps the worst outliers."
        )


def caption_of(replay: Replay, *others: Staged) -> str:
    models = " Against ".join(describe_model(model) for model in (replay.model, *others))
    return f"{wording.describe_data(replay.dataset)} {models}"


def describe_model(model: Staged) -> str:
    settings, engine = model.settings, wording.engine_name(model.engine)
    if not isinstance(model, Model):
        rate = f"learning rate {settings.learning_rate:g}"
        return f"{engine}, {wording.loss_name(settings.loss)}, {model.rounds} rounds, {rate}."
    return f"{engine}, {wording.describe_loss(settings)}, {wording.describe_trees(settings)}."


def feature_index(dataset: Dataset, feature: str | int) -> int:
    names = [str(name) for name in dataset.features.columns]
    if isinstance(feature, str) and feature in names:
        return names.index(feature)
    if is_whole(feature, 0) and int(feature) < len(names):
        return int(feature)
    raise InputError(f"There is no feature {feature!r}. The features are {', '.join(names[:20])}.")


def feature_axis(column: Column, encoded: Floats, jitter: bool = True) -> tuple[Floats, Style]:
    """Where to draw a feature's values, on an axis that is labelled in its own terms."""
    values = np.where(np.isfinite(encoded), encoded, np.nan).astype(float)
    style = axis(column.name, values)
    if column.kind in ("category", "boolean"):
        names = column.categories or ("false", "true")
        step = -(-len(names) // MOST_TICKS)
        style = axis(column.name, range=[-0.6, len(names) - 0.4]) | {
            "tickvals": list(range(len(names)))[::step],
            "ticktext": [plain(name, 12) for name in names[::step]],
        }
        return values + jitter * np.random.default_rng(0).uniform(-0.25, 0.25, len(values)), style
    if column.kind != "number":
        low, high = style["range"]
        unit = 86_400 if high - low > 10 * 86_400 else 1
        ticks = np.round(np.linspace(low, high, 7)[1::2] / unit) * unit
        style |= {"tickvals": ticks.tolist(), "ticktext": [column.describe(t) for t in ticks]}
    return values, style


def curve_of(replay: Replay, most: int) -> tuple[Floats, Floats]:
    """For one numeric feature: x, and the prediction as an array [round, x].

    Where there is room, x lies on both sides of every split, so that the steps are exact.
    """
    data, model = replay.dataset, replay.model
    assert is_one_line(data)
    values = data.features.to_numpy(dtype=float, na_value=np.nan)
    ends = np.array([values[np.isfinite(values)].min(), values[np.isfinite(values)].max()])
    x = evenly(min(most, MOST_CURVE_POINTS), ends)
    if isinstance(model, Model):
        edges, nodes = model.binning.edges[0], model.trees.nodes
        cuts = np.unique(nodes["cut"][nodes["left"] > 0])
        steps = edges[cuts[(cuts > 0) & (cuts <= len(edges))] - 1]
        steps = steps[np.isfinite(steps)]
        if 2 * len(steps) + 2 <= len(x):
            x = np.sort(np.concatenate([ends, steps, np.nextafter(steps, np.inf)]))
    return x, replay.frames(pd.DataFrame(x, columns=data.features.columns))
