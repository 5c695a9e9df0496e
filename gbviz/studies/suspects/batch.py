"""New rows, lined up with the old ones or the fitted model that they are judged by."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from gbviz.arrays import Floats
from gbviz.data.dataset import Dataset
from gbviz.errors import InputError, about
from gbviz.models.inputs import target_column
from gbviz.models.labels import codes_of
from gbviz.models.model import Origin
from gbviz.models.readers.columns import matched
from gbviz.models.readers.opening import features_for, read_model
from gbviz.models.tasks import task_for
from gbviz.studies.inputs import as_dataset, respelled_labels

FEWEST_ALONE = 10  # rows, to show the size of their own misses
ALONE = (
    "Without a reference, these rows' own scatter sets the size of an ordinary miss. If the model "
    "was trained on them, it hides their mistakes. Give earlier rows (--reference, reference=)."
)


@dataclass(frozen=True, eq=False)
class Batch:
    rows: Dataset
    predicted: tuple[Floats, Floats] | None = None  # by a model, for the old rows and for these
    is_alone: bool = False  # with no old rows, these stand in for them
    notes: tuple[str, ...] = ()


def lined_up(X: Any, y: Any, reference: Any, given: Any, task: str) -> tuple[Dataset, Batch]:
    """The rows to learn from, and the new ones with the same columns and classes."""
    if not (reference is None or (isinstance(reference, tuple | list) and len(reference) == 2)):
        raise InputError("reference must be a pair of features and target: (X_old, y_old).")
    if given is None:
        with about("the reference"):
            old = as_dataset(*reference, task)
        names, is_named = tuple(old.features), hasattr(reference[0], "columns")
        X = matched(Origin(width=len(names), names=names * is_named), X, "reference")
        if old.classes:  # one that the old rows lack is a finding, and no fault of the call
            y = respelled_labels(y, len(X), old.classes)
            labels = pd.Series(target_column(y, len(X))).dropna().drop_duplicates()
            unseen = labels[np.isnan(codes_of(labels, old.classes))]
            old = replace(old, classes=(*old.classes, *unseen))
        new = as_dataset(X.set_axis(names, axis=1), y, task_for(old.classes))
        return old, Batch(replace(new, target_name=old.target_name))

    model = read_model(given, *(reference or (X, y)))
    if task not in (
        "auto",
        own := "classification" if model.settings.task.classes else "regression",
    ):
        raise InputError(f"The model is for {own}, not {task}. Leave out the task.")
    old = new = as_dataset(features_for(model, X), y, model.settings.task)
    if reference:
        with about("the reference"):
            old = as_dataset(features_for(model, reference[0]), reference[1], model.settings.task)
    elif len(new) < FEWEST_ALONE or not (new.classes or np.ptp(new.target)):
        raise InputError(
            f"A model does not tell how far it usually misses, and it takes {FEWEST_ALONE} rows "
            "whose target varies to show that. Give earlier rows too (--reference, reference=)."
        )
    predicted = model.predict(old.features), model.predict(new.features)
    return old, Batch(new, predicted, not reference, (*model.warnings, *[ALONE] * (not reference)))
