"""What the studies ask of their data and settings."""

from typing import Any

import numpy as np
import pandas as pd

from gbviz.data.dataset import Dataset
from gbviz.errors import InputError
from gbviz.models.encoding import hashable
from gbviz.models.inputs import check_features, check_target
from gbviz.models.settings import Settings

FEWEST_ROWS = 20
# These keep one fit to about a second, which is also how often a study reports progress.
MOST_ROWS = 20_000
MOST_CELLS = 1_000_000
ALWAYS_AFFORDABLE = 3_000  # rows


def as_dataset(X: Any, y: Any) -> Dataset:
    features = pd.DataFrame(check_features(X)).rename(columns=str)
    if features.columns.has_duplicates:
        name = features.columns[features.columns.duplicated()][0]
        raise InputError(f"X has more than one column named {name!r}. Rename or drop the others.")
    # A list of mixed rows arrives as objects, and the studies go by each column's type.
    features = features.infer_objects()
    for name in features.columns[features.dtypes == np.dtype(object)]:
        features[name] = hashable(features[name])
    named = isinstance(y, pd.Series) and y.name is not None
    return Dataset.of("X", features, check_target(y, len(features)), str(y.name) if named else "y")


def check_learnable(dataset: Dataset, purpose: str) -> None:
    check_features(dataset.features)
    check_target(dataset.target, len(dataset))
    if len(dataset) < FEWEST_ROWS:
        raise InputError(
            f"{purpose} needs at least {FEWEST_ROWS} rows with a target, not {len(dataset)}."
        )
    if np.ptp(dataset.target) == 0:
        raise InputError(
            f"The target {dataset.target_name!r} is {dataset.target[0]:g} in every row, so there "
            "is nothing to learn. Choose another target."
        )


def affordable_rows(dataset: Dataset) -> int:
    """The most rows that a study fits at once."""
    return min(MOST_ROWS, max(ALWAYS_AFFORDABLE, MOST_CELLS // dataset.features.shape[1]))


def tree_settings(settings: Settings) -> Settings:
    """Only what a study takes from its caller. It picks the loss and the rounds itself."""
    return Settings(
        engine=settings.engine,
        delta=settings.delta,
        learning_rate=settings.learning_rate,
        max_depth=settings.max_depth,
        min_samples_leaf=settings.min_samples_leaf,
        random_state=settings.random_state,
        n_jobs=settings.n_jobs,
    )
