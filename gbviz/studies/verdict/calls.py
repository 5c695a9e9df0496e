"""Which loss suits a table, and which of its rows to leave out."""

from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from gbviz.arrays import Mask
from gbviz.data.arguments import check_whole
from gbviz.data.dataset import Dataset
from gbviz.errors import InputError
from gbviz.models.parameters import Delta
from gbviz.models.settings import Settings
from gbviz.models.tasks import task_for
from gbviz.studies.folds import AT_RANDOM, Split, SplitKind
from gbviz.studies.inputs import as_dataset, check_learnable, tree_settings
from gbviz.studies.progress import Study, finish, part
from gbviz.studies.stopping import FIRST_LOOK, MAX_ROUNDS
from gbviz.studies.suspects.search import suspects_study
from gbviz.studies.verdict.advice import advise, advise_without, choose_loss
from gbviz.studies.verdict.aims import Aim, goal_for
from gbviz.studies.verdict.comparison import Comparison
from gbviz.studies.verdict.outcome import Verdict, VerdictWriter
from gbviz.studies.verdict.sample import Sample

if TYPE_CHECKING:
    from gbviz.models.user_model import UserModel

FIRST_FOLDS = 2  # behind the provisional verdict: the fewest that give an interval
FIRST_END, SEARCH_END = 0.05, 0.2  # of the work


def compare_losses(
    X: Any,
    y: Any,
    *,
    model: Any = None,
    sample_weight: Any = None,
    left_out: Any = None,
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
    model : a booster of XGBoost, LightGBM, scikit-learn or gbviz, fitted or not. The other losses
        get its settings and rounds, and their gain is over a copy of it. It is left as it is.
    sample_weight : one for each row, which counts in the fits and in the scores
    left_out : for each row, whether to train without it. By default the verdict decides that.
    task : "regression", "classification", or "auto": classes for text, truth values, categories
        and a target with two values
    aim : "typical", for predictions that are used one by one, which compares the robust losses;
        or "mean", for predictions that are added up, which compares those that keep the total.
        Classes have no aim.
    engine : "gbviz" or "xgboost"
    split : "random"; "time", to predict later rows from earlier ones; or "group", to keep the
        rows of a group on one side of each split
    split_column : the times or groups: a column of `X` by name, or one value for each row. Times
        that are named stay a feature, and values never become one. Without it, time is row order.
    delta, learning_rate, …, power : as in `BoostingRegressor`
    max_rounds : the most rounds to try while the held-out error keeps falling
    random_state : seeds the folds
    n_jobs : threads, or -1 for all cores. It changes no result.
    """
    trees: dict[str, Any] = {
        "engine": engine, "delta": delta, "learning_rate": learning_rate, "max_depth": max_depth,
        "min_samples_leaf": min_samples_leaf, "l2_regularization": l2_regularization,
        "min_split_gain": min_split_gain, "power": power,
    }  # fmt: skip
    held_out = Split.by(split, split_column)
    if model is not None:
        task = _task_of_model(model, trees, max_rounds, task)
    dataset, user_model = as_dataset(X, y, task), None
    if model is not None:
        from gbviz.models.user_model import user_model_of  # slow to load

        user_model = user_model_of(model, held_out.without_groups(dataset), random_state)
        user_model.settings.check_suited(dataset.target, y)
    target_task = task_for(dataset.classes)
    settings = Settings(
        target_task.baseline, task=target_task, random_state=random_state, n_jobs=n_jobs, **trees
    )
    study = verdict_study(
        dataset, settings, held_out, max_rounds, aim,
        fits=settings, user_model=user_model, sample_weight=sample_weight,
        left_out=None if left_out is None else _checked_mask(left_out, len(dataset)),
    )  # fmt: skip
    verdict = finish(study)
    if isinstance(X, pd.DataFrame):
        return replace(verdict, suspects=verdict.suspects.set_axis(X.index))
    return verdict


def _checked_mask(left_out: Any, rows: int) -> Mask:
    """A copy of `left_out` as an array. Raises an InputError unless it has a truth value a row."""
    mask = np.array(left_out)
    if mask.dtype != bool or mask.shape != (rows,):
        raise InputError(f"left_out must hold True or False for each of the {rows:,} rows.")
    return mask


def _task_of_model(model: Any, trees: dict[str, Any], max_rounds: int, task: str) -> str:
    """The name of a model's task. Raises an InputError if an argument clashes with the model."""
    from gbviz.models.user_model import task_of  # slow to load

    clashes = [name for name, value in trees.items() if value != getattr(Settings, name)]
    if max_rounds != MAX_ROUNDS:
        clashes.append("max_rounds")
    if task not in ("auto", task_of(model)):
        clashes.append("task")
    if clashes:
        raise InputError(f"model decides {clashes[0]}, so leave that out, or set it there.")
    return task_of(model)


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
    user_model: "UserModel | None" = None,
    sample_weight: Any = None,
    left_out: Mask | None = None,
) -> Study[Verdict]:
    """Searches for suspects, compares the losses and returns the verdict, yielding progress.

    It uses every row, held out or not, on the threads of `settings.n_jobs`.
    The candidates have the `user_model`'s settings, or `fits`, or else `tree_settings(settings)`.
    The `suspects` are searched for, unless the caller has them already. `on_partial` is given a
    provisional verdict first, from a few folds and rounds. `left_out` is as in `compare_losses`.
    """
    goal_for(aim, settings.task)  # refuses an unsuited aim before any work
    check_whole("max_rounds", max_rounds, 1)
    check_learnable(dataset, settings.task, "Comparing losses")
    search_settings = replace(tree_settings(settings), n_jobs=1)
    fits = user_model.settings if user_model else replace(fits or search_settings, n_jobs=1)
    sample = Sample.of(
        dataset, replace(fits, random_state=settings.random_state), split, sample_weight
    )
    writer = VerdictWriter.of(dataset, sample, split, search_settings)
    limit, no_mistakes = None if user_model else max_rounds, np.zeros(len(sample.data), bool)
    comparison = Comparison(sample, fits, aim, limit, no_mistakes, user_model, settings.threads)

    if on_partial:
        few = replace(sample, repeats=[sample.repeats[0][:FIRST_FOLDS]])
        rough = replace(comparison, sample=few, max_rounds=limit and min(limit, FIRST_LOOK))
        on_partial(writer.verdict((yield from part(choose_loss(rough), 0, FIRST_END)), None))
    if suspects is None:
        search = suspects_study(dataset, search_settings)
        suspects = yield from part(search, FIRST_END if on_partial else 0, SEARCH_END)
    sampled_suspects = suspects.iloc[sample.rows]
    if left_out is None:
        mistakes = sampled_suspects["mistake"].to_numpy()
        study = advise(replace(comparison, mistakes=mistakes), sampled_suspects)
    else:
        study = advise_without(comparison, sampled_suspects, left_out)
    advice = yield from part(study, SEARCH_END, 1)
    yield 1.0
    return writer.verdict(advice, suspects)
