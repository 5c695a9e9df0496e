"""Finding rows whose target is far from what the other rows lead one to expect."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from gbviz.data.dataset import Dataset
from gbviz.models.model import Model
from gbviz.models.settings import Settings
from gbviz.models.tasks import Classification, Regression, task_for
from gbviz.studies.inputs import tree_settings
from gbviz.studies.progress import Study, finish
from gbviz.studies.suspects.amounts import judge_amounts
from gbviz.studies.suspects.batch import read_batch, without_emptied_features
from gbviz.studies.suspects.classes import judge_classes
from gbviz.studies.suspects.hints import CODE
from gbviz.studies.suspects.scoring import THRESHOLD
from gbviz.studies.suspects.search_data import SearchData

MAIN_FEATURES = 5  # by which similar rows are found; few enough to show in a table
JUDGES = {Regression.name: judge_amounts, Classification.name: judge_classes}


def find_suspects(
    X: Any,
    y: Any,
    *,
    reference: tuple[Any, Any] | None = None,
    model: Any = None,
    task: str = "auto",
    engine: str = "gbviz",
    learning_rate: float = 0.1,
    max_depth: int | None = 3,
    min_samples_leaf: int = 5,
    random_state: int | None = 0,
) -> pd.DataFrame:
    """Scores each row by how far its target lies from a robust fit that never saw it or a copy.

    `task` and the settings are as in `compare_losses`. The result has X's rows and index, and
    these columns:

    observed, expected, residual : the target, its out-of-fold prediction, and their difference
    score : the residual's size, in standard deviations of the errors of rows like this one,
        which are widened if they have a long tail. A shortfall in an amount counts for more.
    suspect : whether the score is above 4
    mistake : whether the evidence says that it is wrong. Other suspects are only worth a look.
    hint : the slip, factor, shift, zero or code for "missing" that explains it, or ""
    cause : a label that suspects with one cause share, or ""

    For classes, `observed` and `expected` are the given and the likeliest class, `residual` is the
    probability of all but the given one, and a score above 4 means more likely wrong than right.
    `.attrs["causes"]` has a sentence for each cause, the largest first.
    With `reference=(X_old, y_old)`, only those rows are learned from. With `model`, a fitted one
    or its file as for `watch`, that model gives `expected`.
    """
    dataset, old, fitted = read_batch(X, y, reference, model, task)
    settings = Settings(
        engine=engine,
        learning_rate=learning_rate,
        max_depth=max_depth,
        min_samples_leaf=min_samples_leaf,
        random_state=random_state,
    )
    suspects = finish(suspects_study(dataset, settings, old, fitted))
    return suspects.set_axis(X.index) if isinstance(X, pd.DataFrame) else suspects


def suspects_study(
    dataset: Dataset, settings: Settings, old: Dataset | None = None, model: Model | None = None
) -> Study[pd.DataFrame]:
    """Returns the table of `find_suspects`, with `line` where it is known, yielding progress.

    `.attrs["notes"]` states any caveats, and `.attrs["features"]` weighs the main features.
    """
    task = task_for(dataset.classes)
    settings = tree_settings(replace(settings, task=task, loss=task.baseline))
    batch, gap_notes = without_emptied_features(dataset, old, model)
    data = SearchData.of(batch.new, batch.old, batch.model, settings)
    found = yield from JUDGES[task.name](data, settings)

    cause = np.full(len(dataset), "", dtype=object)
    for each in found.causes:
        cause[each.rows] = each.label
    found.hint[data.is_code] = cause[data.is_code] = CODE
    suspect = (found.score > THRESHOLD) | data.is_code
    suspects = pd.DataFrame(
        {
            "observed": dataset.labels,
            "expected": dataset.named(found.expected),
            "residual": found.residual,
            "score": np.where(data.is_code, max(found.score.max(), THRESHOLD) + 1, found.score),
            "suspect": suspect,
            # 0 often means "none", however far it lies from the other values.
            "mistake": found.mistake | (data.is_code & (dataset.target != 0)),
            "hint": found.hint.tolist(),
            "cause": cause.tolist(),
        }
    )
    if dataset.lines is not None:
        suspects.insert(0, "line", dataset.lines)
    total = f"of the {suspect.sum():,} suspects"
    causes = tuple(c.sentence or f"{c.rows.sum():,} {total} {c.phrase}." for c in found.causes)
    suspects.attrs = {
        "notes": (*gap_notes, *data.notes),
        "features": found.importances.nlargest(MAIN_FEATURES).dropna().to_dict(),
        "causes": causes,
        "classes": dataset.classes,
    }
    return suspects
