"""What the studies ask of their data and settings."""

import warnings
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from gbviz.data.classes import check_class_sizes, check_task, respelled, written
from gbviz.data.dataset import Dataset
from gbviz.errors import FitWarning, InputError
from gbviz.models.classes import classes_in, holds_classes
from gbviz.models.encoding import hashable
from gbviz.models.inputs import check_features, target_column
from gbviz.models.parameters import ABOUT
from gbviz.models.settings import Settings
from gbviz.models.tasks import Classification, Task, task_for

FEWEST_ROWS = 20  # so that each of five folds holds out four
# These keep one fit to about a second, which is also how often a study reports progress.
MOST_ROWS = 20_000
MOST_CELLS = 1_000_000
ALWAYS_AFFORDABLE = 3_000  # rows, however wide the table; fewer would cost too much precision
DECIDED_BY_STUDIES = (
    "loss", "quantile", "n_estimators", "n_iter_no_change", "validation_fraction", "max_bins",
    "subsample", "init", "power", "l2_regularization", "min_split_gain", "line_search",
)  # fmt: skip


def as_dataset(X: Any, y: Any, task: Task | str = "auto") -> Dataset:
    """A user's X and y as a checked Dataset, for a given task, or one that is named or guessed."""
    features = pd.DataFrame(check_features(X))
    features = features.set_axis([str(name) for name in features.columns], axis="columns")
    if features.columns.has_duplicates:
        name = features.columns[features.columns.duplicated()][0]
        raise InputError(f"X has more than one column named {name!r}. Rename or drop the others.")
    # A list of mixed rows arrives as objects, and the studies go by each column's type.
    features = features.infer_objects()
    for name in features.columns[[dtype.kind == "O" for dtype in features.dtypes]]:
        features[name] = hashable(features[name])
    name = str(y.name) if isinstance(y, pd.Series) and y.name is not None else "y"
    rows = len(features)
    if isinstance(task, Task):
        has_classes, known_classes = bool(task.classes), task.classes
    else:
        check_task(task)
        has_classes = holds_classes(y, rows) if task == "auto" else task == Classification.name
        known_classes = ()
    if has_classes:
        y = respelled_labels(y, rows, known_classes)
    if not isinstance(task, Task):
        task = task_for(tuple(classes_in(y, rows).tolist()) if has_classes else ())
    return Dataset.of("X", features, task.check_target(y, rows), name, classes=task.classes)


def respelled_labels(y: Any, rows: int, known: tuple[Any, ...] = ()) -> Any:
    """The labels with variants such as "Yes " and "yes" made one class, with a warning if so."""
    target_column(y, rows)  # checks its shape
    index = y.index if isinstance(y, pd.Series | pd.DataFrame) else None
    labels, notes = respelled(pd.Series(np.asarray(y, dtype=object).reshape(rows), index), known)
    for note in notes:
        warnings.warn(note, FitWarning, stacklevel=4)
    return labels if notes else y


def check_learnable(dataset: Dataset, task: Task, purpose: str) -> None:
    """Raises an InputError, which names the `purpose`, if the rows are too few or all alike."""
    task.check_target(dataset.labels, len(dataset))
    if len(dataset) < FEWEST_ROWS:
        raise InputError(
            f"{purpose} needs at least {FEWEST_ROWS} rows with a target, not {len(dataset)}."
        )
    if np.ptp(dataset.target) == 0:
        raise InputError(
            f"The target {dataset.target_name!r} is {written(dataset.labels[0])} in every "
            "row, so there is nothing to learn. Choose another target."
        )
    check_class_sizes(dataset)


def affordable_rows(dataset: Dataset) -> int:
    """The most rows that a study fits at once."""
    return min(MOST_ROWS, max(ALWAYS_AFFORDABLE, MOST_CELLS // dataset.features.shape[1]))


def tree_settings(settings: Settings) -> Settings:
    """These settings with defaults for all that the verdict and the suspects' search decide."""
    usual: dict[str, Any] = {name: getattr(Settings, name) for name in DECIDED_BY_STUDIES}
    usual["loss"] = settings.task.baseline
    return replace(settings, **usual)


def tree_arguments(settings: Settings) -> dict[str, Any]:
    """The keyword arguments that shape a study's trees, for printed code that repeats it."""
    others = (*DECIDED_BY_STUDIES, "engine", "delta", "random_state", "n_jobs")
    return {name: getattr(settings, name) for name in ABOUT if name not in others}


def other_arguments(settings: Settings) -> dict[str, Any]:
    """The keyword arguments that a study would decide, where these settings are not default."""
    names = (name for name in DECIDED_BY_STUDIES if name not in ("loss", "n_estimators"))
    return {name: v for name in names if (v := getattr(settings, name)) != getattr(Settings, name)}
