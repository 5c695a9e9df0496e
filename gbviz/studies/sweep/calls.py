"""Sweeps as callers ask for them: from loose arguments to a plan, and on to its results."""

import warnings
from collections.abc import Iterable
from typing import Any

import pandas as pd

from gbviz.data.arguments import several
from gbviz.data.corruption import Corruption
from gbviz.data.dataset import Dataset
from gbviz.errors import FitWarning, InputError
from gbviz.models.parameters import ABOUT
from gbviz.models.settings import Settings
from gbviz.models.tasks import task_for
from gbviz.studies.inputs import as_dataset
from gbviz.studies.progress import finish
from gbviz.studies.sweep.cells import Cell, Run
from gbviz.studies.sweep.plan import Sweep, default_counts, sweep_warnings

_LISTS = ("losses", "engines", "deltas")
_SINGLES = ("repeats", "oracle", "stock_huber")


def plan_sweep(dataset: Dataset, counts: Iterable[int] | None = None, **options: Any) -> Sweep:
    """From the fields of `Sweep`, `Corruption` and `Settings`, as callers give them."""
    own: dict[str, Any] = {name: _distinct(options.pop(name)) for name in _LISTS if name in options}
    own |= {name: options.pop(name) for name in _SINGLES if name in options}
    task = task_for(dataset.classes)
    own.setdefault("losses", (task.baseline, task.resistant))
    spoiling: dict[str, Any] = {"kind": next(iter(task.corruptions))}
    spoiling |= {name: options.pop(name) for name in ("kind", "size") if name in options}
    if unknown := sorted(set(options) - (set(ABOUT) - {"engine", "loss"})):
        raise InputError(f"A sweep has no argument {unknown[0]!r}. See help(gbviz.outlier_sweep).")
    corruption = Corruption(**spoiling, seed=options.get("random_state", 0))
    counts = default_counts(dataset, kind=corruption.kind) if counts is None else _distinct(counts)
    sweep = Sweep(
        dataset, Settings(**options, task=task, loss=task.baseline), counts, corruption, **own
    )
    for loss in sweep.losses:
        sweep.check_suited(loss)
    return sweep


def _distinct(given: Any) -> tuple[Any, ...]:
    """The given value or values as a tuple without repeats. Raises InputError for nested lists."""
    try:
        return tuple(dict.fromkeys(several(given)))
    except TypeError:
        raise InputError(f"A sweep takes a flat list of values, not {given!r}.") from None


def outlier_sweep(
    X: Any,
    y: Any,
    counts: Iterable[int] | None = None,
    *,
    task: str = "auto",
    random_state: int = 0,
    jobs: int = 1,
    scheduler: str | None = None,
    **options: Any,
) -> pd.DataFrame:
    """Trains on corrupted labels, and scores on the clean labels of 30% of the rows.

    Returns a row for each `engine`, `loss`, `n_outliers` and `repeat`, with `r2` and `mae` against
    clean test labels, and `r2_observed` against test labels that are corrupted at the same rate.
    For classes these are `accuracy`, `auc`, `log_loss` and `accuracy_observed`.

    Parameters
    ----------
    counts : numbers of training labels to change, up to 45% of them; by default none to 30%
    task : "regression", "classification", or "auto": classes for text, truth values and categories
    losses : names or formulas; by default squared error and pseudo-Huber, or for classes log-loss
        and robust log-loss
    engines : "xgboost" (the default), "gbviz" or both
    kind : "shift" (the default), "shift_up", "multiply", "decimal", "heavy_tail", "cluster",
        "zero", "units", "swap" or "code"; for classes "flip" (the default), "flip_one_way" or
        "flip_boundary"
    size : the factor for "multiply", and otherwise a number of standard deviations; 5 by default
    repeats : how many times to draw the bad rows; 3 by default
    oracle : add the loss "oracle", which is squared error or log-loss on the good rows alone
    stock_huber : add the loss "reg:pseudohubererror", XGBoost's own as it comes, on the raw target
    deltas : try each of these δ, and add a `delta` column
    random_state : seeds the split, the corruption and the models
    jobs : processes to use, or -1 for all cores
    scheduler : the address of a Dask scheduler to run on instead

    Any other parameter of `BoostingRegressor`, such as `delta` or `power`, goes to each model.
    """
    dataset = as_dataset(X, y, task).split(random_state)
    sweep = plan_sweep(dataset, counts, random_state=random_state, **options)
    table = finish(sweep.run(jobs, scheduler))
    for message in sweep_warnings(table):
        warnings.warn(message, FitWarning, stacklevel=2)
    return sweep.public(table)


def outlier_run(
    X: Any,
    y: Any,
    count: int,
    *,
    loss: str | None = None,
    engine: str = "xgboost",
    task: str = "auto",
    random_state: int = 0,
    **options: Any,
) -> Run:
    """The first repeat of one cell of `outlier_sweep`, for `gbviz.figures.run` and `.targets`.

    The default `loss` is squared error, or for classes log-loss.
    """
    for plural in ("counts", "stock_huber", *_LISTS):
        if plural in options:
            raise InputError(
                f"A run is one fit, so it takes no {plural!r}. See help(gbviz.outlier_run)."
            )
    dataset, options["random_state"] = as_dataset(X, y, task).split(random_state), random_state
    if loss is None:
        loss = task_for(dataset.classes).baseline
    sweep = plan_sweep(dataset, [count], losses=[loss], engines=[engine], **options)
    run = sweep.fit(Cell(sweep.models()[0][1], sweep.corruption, count, repeat=0))
    for message in run.warnings:
        warnings.warn(message, FitWarning, stacklevel=2)
    return run
