"""Why a row is suspect: its target beside those of the rows that are most like it."""

from collections import Counter
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from gbviz.arrays import Floats
from gbviz.data.classes import written
from gbviz.data.dataset import Dataset
from gbviz.data.distance import distances
from gbviz.models.tasks import Classification, Regression, task_for
from gbviz.studies import wording

SIMILAR_ROWS = 15  # enough to show their scatter, and few enough to be alike
EXPECTED_WEIGHT = 0.5  # in the distance between rows; the features' weights add up to 1 or less


@dataclass(frozen=True, eq=False)
class Explanation:
    """A row's label beside those of the rows most like it, as a sentence and a table."""

    sentence: str
    target_name: str
    # Of the row itself and then the others, the most similar first.
    targets: Floats
    table: pd.DataFrame  # the target and the main features, under names such as "Line 12"
    classes: tuple[Any, ...] = ()


def explain(dataset: Dataset, suspects: pd.DataFrame, row: int) -> Explanation:
    """Sets the row at this position beside its most similar rows that are not suspect."""
    weights: dict[str, float] = suspects.attrs["features"]
    features = dataset.features[list(weights)]
    # The expected value stands for all the other features.
    distance = distances(features, row, list(weights.values()))
    distance += distances(suspects[["expected"]], row, [EXPECTED_WEIGHT])
    order = np.lexsort((distance, suspects["suspect"]))
    rows = np.r_[row, order[order != row][:SIMILAR_ROWS]]

    targets, names = dataset.target[rows], [place(dataset, each) for each in rows]
    table = features.take(rows).set_axis(names)
    table.insert(0, dataset.target_name, dataset.named(targets), allow_duplicates=True)
    phrases = _PHRASES[task_for(dataset.classes).name](dataset.named(targets))
    sentence = (
        f"{names[0]} has {dataset.target_name} {phrases.label}. "
        f"The {len(rows) - 1} rows most like it {phrases.similar}."
    )
    return Explanation(sentence, dataset.target_name, targets, table, dataset.classes)


class _Phrases(NamedTuple):
    label: str  # the row's
    similar: str  # what the rows most like it have


def _amount_phrases(targets: Floats) -> _Phrases:
    """Words for the first amount, and for the range and median of the others."""
    low, high = (_exact(end) for end in (targets[1:].min(), targets[1:].max()))
    typical = wording.number(float(np.median(targets[1:])))
    similar = f"all have {low}" if low == high else f"have {low} to {high}, typically {typical}"
    return _Phrases(_exact(targets[0]), similar)


def _class_phrases(labels: Floats) -> _Phrases:
    """Words for the first class, and for the counts of the others."""
    counts = Counter(map(written, labels[1:])).most_common()
    shares = wording.listed([f"{label} ({count})" for label, count in counts])
    similar = f"have {shares}" if counts[1:] else f"all have {counts[0][0]}"
    return _Phrases(written(labels[0]), similar)


_PHRASES = {Regression.name: _amount_phrases, Classification.name: _class_phrases}


def place(dataset: Dataset, row: int) -> str:
    """A row's name for people: "Line 12" of its file, or else "Row 10"."""
    return f"Row {row}" if dataset.lines is None else f"Line {dataset.lines[row]}"


def _exact(value: float) -> str:
    """A value with enough digits to be recognised in the user's table."""
    return f"{value:,.0f}" if 1e4 <= abs(value) < 1e15 else f"{value + 0.0:,.6g}"
