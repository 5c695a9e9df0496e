"""Drawing against a feature: finding it, its axis, and the prediction along it."""

import math
from collections.abc import Sequence

import numpy as np
import pandas as pd

from gbviz.arrays import Floats
from gbviz.data.arguments import is_whole
from gbviz.data.dataset import Dataset
from gbviz.data.edits import line_values
from gbviz.errors import InputError
from gbviz.figures.lettering import plain
from gbviz.figures.panels import axis, evenly
from gbviz.figures.theme import Style
from gbviz.models.encoding import Column
from gbviz.models.model import Model
from gbviz.studies.rounds.replay import Replay

MOST_CURVE_POINTS = 600
MOST_TICKS = 12
DAY = 86_400  # seconds


def feature_index(dataset: Dataset, feature: str | int) -> int:
    """Returns the position of a feature given by name or position, or raises InputError."""
    names = [str(name) for name in dataset.features.columns]
    if isinstance(feature, str) and feature in names:
        return names.index(feature)
    if is_whole(feature, 0) and int(feature) < len(names):
        return int(feature)
    raise InputError(f"There is no feature {feature!r}. The features are {', '.join(names[:20])}.")


def feature_axis(column: Column, encoded: Floats) -> tuple[Floats, Style]:
    """Returns where to draw a feature's values, and an axis labelled with its names or dates."""
    values = np.where(np.isfinite(encoded), encoded, np.nan).astype(float)
    style = axis(column.name, values)
    if column.kind in ("category", "boolean"):
        names = column.categories or ("false", "true")
        step = math.ceil(len(names) / MOST_TICKS)
        style = axis(column.name, range=[-0.6, len(names) - 0.4]) | {
            "tickvals": list(range(len(names)))[::step],
            "ticktext": [plain(name, 12) for name in names[::step]],
        }
        return values + np.random.default_rng(0).uniform(-0.25, 0.25, len(values)), style
    if column.kind != "number":
        low, high = style["range"]
        unit = DAY if high - low > 10 * DAY else 1
        ticks = np.round(np.linspace(low, high, 7)[1::2] / unit) * unit
        style |= {"tickvals": ticks.tolist(), "ticktext": [column.describe(t) for t in ticks]}
    return values, style


def split_thresholds(models: Sequence[Model], feature: int) -> Floats:
    """Returns the thresholds at which the models split a numeric feature, by falling total gain."""
    parts = []
    for model in models:
        edges, nodes = model.binning.edges[feature], model.trees.nodes
        splits = nodes[(nodes["left"] > 0) & (nodes["feature"] == feature)]
        splits = splits[(splits["cut"] > 0) & (splits["cut"] <= len(edges))]
        parts.append([edges[splits["cut"] - 1], splits["gain"]])
    thresholds, gains = np.hstack(parts)
    cuts, places = np.unique(thresholds, return_inverse=True)
    ranked = cuts[np.argsort(-np.bincount(places, gains), kind="stable")]
    return np.extract(np.isfinite(ranked), ranked)


def prediction_curve(replay: Replay, most: int) -> tuple[Floats, Floats]:
    """Returns x along a table's only feature, and the prediction there as an array [round, x].

    Where there is room, x lies on both sides of every split, so that the steps are exact.
    """
    data, model = replay.dataset, replay.model
    values = line_values(data)
    ends = np.array([values[np.isfinite(values)].min(), values[np.isfinite(values)].max()])
    x = evenly(min(most, MOST_CURVE_POINTS), ends)
    if 2 * len(steps := split_thresholds([model], 0)) + 2 <= len(x):
        x = np.sort(np.concatenate([ends, steps, np.nextafter(steps, np.inf)]))
    return x, replay.frames(pd.DataFrame(x, columns=data.features.columns))
