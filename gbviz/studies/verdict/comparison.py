"""Which loss suits a table: the usual one against the others, on the same folds."""

from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from gbviz.core import weights
from gbviz.data.arguments import check_whole
from gbviz.data.dataset import Dataset
from gbviz.errors import InputError
from gbviz.models.examples import Examples
from gbviz.models.inputs import check_weight
from gbviz.models.parameters import Delta
from gbviz.models.settings import Settings
from gbviz.models.tasks import task_for
from gbviz.studies.folds import (
    Split,
    SplitKind,
    copy_units,
    fold_generator,
    make_folds,
    split_units,
)
from gbviz.studies.inputs import affordable_rows, as_dataset, check_learnable, tree_settings
from gbviz.studies.progress import Study, finish, part
from gbviz.studies.stopping import MAX_ROUNDS
from gbviz.studies.verdict import sentences
from gbviz.studies.verdict.aims import Aim, check_aim
from gbviz.studies.verdict.contest import Contest
from gbviz.studies.verdict.result import Verdict as Verdict
from gbviz.studies.verdict.trials import Field

if TYPE_CHECKING:
    from gbviz.models.owner import Owner

AT_RANDOM = Split()
SEARCH_SHARE, TRIALS_END = 0.3, 0.95  # of the work


def compare_losses(
    X: Any,
    y: Any,
    *,
    model: Any = None,
    sample_weight: Any = None,
    task: str = "auto",
    aim: Aim = "typical",
    engine: str = "gbviz",
    split: SplitKind = "random",
    split_column: Any = None,
    delta: Delta = "auto",
    learning_rate: float = 0.1,
    max_depth: int | None = 3,
    min_samples_leaf: int = 5,
    l2_regularization: Delta = "auto",
    min_split_gain: float = 0.0,
    power: float = 1.5,
    max_rounds: int = MAX_ROUNDS,
    random_state: int | None = 0,
    n_jobs: int | None = -1,
) -> Verdict:
    """Cross-validates squared error, or log-loss, against other losses, and says which to use.

    Parameters
    ----------
    model : an estimator of XGBoost or gbviz, fitted or not. The other losses get its settings and
        rounds, and their gain is over a copy of it. It is left as it is.
    sample_weight : one for each row, which counts in the fits and in the scores
    task : "regression", "classification", or "auto": classes for text, truth values and categories
    aim : "typical", for predictions that are used one by one, which compares the robust losses;
        or "mean", for predictions that are added up, which compares those that keep the total.
        Classes have no aim.
    engine : "gbviz" or "xgboost"
    split : "random"; "time", to predict later rows from earlier ones; or "group", to keep the
        rows of a group on one side of each split
    split_column : the times or groups: a column of `X` by name, or one value for each row. Times
        that are named stay a feature, and values never become one. Without it, time is row order.
    delta, learning_rate, max_depth, min_samples_leaf, l2_regularization, min_split_gain, power :
        as in `BoostingRegressor`
    max_rounds : the most rounds to try while the held-out error keeps falling
    random_state : seeds the folds
    n_jobs : threads, or -1 for all cores. It changes no result.
    """
    trees: dict[str, Any] = {
        "engine": engine, "delta": delta, "learning_rate": learning_rate, "max_depth": max_depth,
        "min_samples_leaf": min_samples_leaf, "l2_regularization": l2_regularization,
        "min_split_gain": min_split_gain, "power": power,
    }  # fmt: skip
    held_out, owner = Split.by(split, split_column), None
    if model is None:
        dataset = as_dataset(X, y, task)
    else:
        from gbviz.models.owner import owner_of, task_of  # slow to load

        clash = [name for name, value in trees.items() if value != getattr(Settings, name)]
        clash += ["max_rounds"] * (max_rounds != MAX_ROUNDS)
        if clash := clash + ["task"] * (task not in ("auto", task_of(model))):
            raise InputError(
                f"model decides {clash[0]}, so leave that out, or set it on the model."
            )
        dataset = as_dataset(X, y, task_of(model))
        owner = owner_of(
            model, dataset, list(held_out.without_groups(dataset).features), random_state
        )
    kind = task_for(dataset.classes)
    settings = Settings(
        task=kind, loss=kind.baseline, random_state=random_state, n_jobs=n_jobs, **trees
    )
    given = dataset, settings, held_out, max_rounds, aim
    return finish(verdict_study(*given, fits=settings, owner=owner, sample_weight=sample_weight))


def verdict_study(
    dataset: Dataset,
    settings: Settings,
    split: Split = AT_RANDOM,
    max_rounds: int = MAX_ROUNDS,
    aim: Aim = "typical",
    suspects: pd.DataFrame | None = None,
    on_partial: Callable[[Verdict], None] | None = None,
    *,
    fits: Settings | None = None,
    owner: "Owner | None" = None,
    sample_weight: Any = None,
) -> Study[Verdict]:
    """Uses every row, held out or not, on the threads of `settings.n_jobs`.

    The candidates have the `owner`'s settings, or `fits`, or else `tree_settings(settings)`.
    The `suspects` are searched for, unless the caller has them already. `on_partial` is given
    provisional verdicts on the caller's thread, the first of them before that search.
    """
    check_aim(aim, task := settings.task)
    check_whole("max_rounds", max_rounds, 1)
    check_learnable(dataset, task, "Comparing losses")
    search, rng = replace(tree_settings(settings), n_jobs=1), fold_generator(settings.random_state)
    weight = check_weight(sample_weight, len(dataset))
    usable = np.flatnonzero(weights.counts(weight, len(dataset)))
    rows = np.sort(rng.choice(usable, min(len(usable), affordable_rows(dataset)), replace=False))
    units = split_units(dataset.features, split)[rows]
    sample = split.without_groups(dataset.take(rows))
    if len(usable) < len(dataset):
        check_learnable(sample, task, "Apart from rows that weigh 0, comparing losses")
    if split.kind == "random":
        # Held out apart, equal rows of different classes would each teach the other's opposite.
        units = copy_units(sample.features, sample.target * (not task.classes))
    folds, distinct = make_folds(units, task.strata(sample.target), split, rng), len(set(units))

    fits = owner.settings if owner else replace(fits or search, n_jobs=1)
    weight = weights.take(weight, rows)
    given = (
        np.resize(np.asarray(sample_weight, float), len(dataset))[rows] if len(weight) else weight
    )
    fitted = fits.task.weighted(sample.target, given if fits.native else weight)
    examples = Examples.of(sample.features, sample.target, fitted)
    field = Field(
        sample, examples, fits, None if owner else max_rounds, settings.threads, owner, given
    )
    notes = (
        *sentences.size_notes(len(rows), len(usable)),
        *sentences.copy_notes((len(rows) - distinct) * (split.kind == "random"), len(rows), task),
        *(owner.notes if owner else ()),
    )
    contest = Contest(dataset, rows, split, folds, distinct, aim, search, field, notes)
    begun = SEARCH_SHARE * (suspects is None)
    if suspects is None:
        suspects = yield from part(contest.opening(on_partial), 0, begun)
    trials = yield from part(contest.race(suspects, on_partial), begun, TRIALS_END)
    slope = yield from part(contest.plain_slope(trials, suspects), TRIALS_END, 1)
    yield 1.0
    return contest.verdict(trials, suspects, slope, is_provisional=False)
