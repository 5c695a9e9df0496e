"""Why a row is suspect: its target beside those of the rows that are most like it."""

from collections import Counter
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from gbviz.arrays import Floats
from gbviz.data.classes import written
from gbviz.data.dataset import Dataset
from gbviz.data.distance import distances
from gbviz.studies import wording

SIMILAR_ROWS = 15


@dataclass(frozen=True, eq=False)
class Explanation:
    sentence: str
    target_name: str
    # Of the row itself and then the others, the most similar first.
    targets: Floats
    table: pd.DataFrame  # the target and the main features, under names such as "Line 12"
    classes: tuple[Any, ...] = ()


def explain(dataset: Dataset, suspects: pd.DataFrame, row: int) -> Explanation:
    """For the row at this position. `suspects` is the result of `suspects_study`."""
    weights: dict[str, float] = suspects.attrs["features"]
    features = dataset.features[list(weights)]
    # The expected value stands for all the other features.
    distance = distances(features, row, list(weights.values()))
    distance += distances(suspects[["expected"]], row, [1 / 2])
    order = np.lexsort((distance, suspects["suspect"]))
    rows = np.r_[row, order[order != row][:SIMILAR_ROWS]]

    targets, names = dataset.target[rows], [place(dataset, each) for each in rows]
    table = features.take(rows).set_axis(names)
    table.insert(0, dataset.target_name, dataset.named(targets), allow_duplicates=True)
    own, theirs = (_classes if dataset.classes else _amounts)(dataset.named(targets))
    sentence = (
        f"{names[0]} has {dataset.target_name} {own}. "
        f"The {len(rows) - 1} rows most like it {theirs}."
    )
    return Explanation(sentence, dataset.target_name, targets, table, dataset.classes)


def _amounts(targets: Floats) -> tuple[str, str]:
    low, high = (_exact(end) for end in (targets[1:].min(), targets[1:].max()))
    typical = wording.number(float(np.median(targets[1:])))
    theirs = f"all have {low}" if low == high else f"have {low} to {high}, typically {typical}"
    return _exact(targets[0]), theirs


def _classes(labels: Floats) -> tuple[str, str]:
    counts = Counter(map(written, labels[1:])).most_common()
    shares = wording.listed([f"{label} ({count})" for label, count in counts])
    return written(labels[0]), f"have {shares}" if counts[1:] else f"all have {counts[0][0]}"


def place(dataset: Dataset, row: int) -> str:
    return f"Row {row}" if dataset.lines is None else f"Line {dataset.lines[row]}"


def _exact(value: float) -> str:
    return f"{value:,.0f}" if 1e4 <= abs(value) < 1e15 else f"{value + 0.0:,.6g}"
