"""The table of scores, and for classes the confusion matrix."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from gbviz.arrays import Floats, Ints, Mask
from gbviz.core import weights
from gbviz.core.links import of_each_class
from gbviz.studies.cross_validation import FoldResult, held_out
from gbviz.studies.metrics import ErrorRate, MeanAbsoluteError, Metric, RootMeanSquaredError
from gbviz.studies.verdict.aims import Candidate
from gbviz.studies.verdict.comparison import Comparison

SUREST = 1 / 3  # of the rows
TOP = 0.1  # of the rows


def candidate_of(row: "pd.Series[Any]") -> Candidate:
    return Candidate(row["loss"], bool(row["without_suspects"]), bool(row["log_target"]))


def scores_of(comparison: Comparison) -> pd.DataFrame:
    """A row for each candidate, the least MAE or log-loss first."""
    is_classes = bool(comparison.settings.task.classes)
    own_columns = _class_columns if is_classes else _amount_columns
    scores = pd.DataFrame(
        {
            **candidate._asdict(),
            "error": comparison.error(candidate, comparison.curve_metrics["error"]),
            **_with_interval("gain", comparison.gain(candidate, comparison.baseline)),
            **own_columns(comparison, candidate),
            "rounds": comparison.rounds(candidate),
            "folds": len(results),
        }
        for candidate, results in comparison.results.items()
    )
    # As 0 and 1, since released scripts print every column but the loss as a number.
    scores = scores.astype(dict.fromkeys(scores.select_dtypes(bool), int))
    return scores.sort_values("log_loss" if is_classes else "mae", kind="stable", ignore_index=True)


def _amount_columns(comparison: Comparison, candidate: Candidate) -> dict[str, Any]:
    own = comparison.results[candidate]
    usual = comparison.results[comparison.baseline][: len(own)]
    absolute = comparison.on_all_rows(MeanAbsoluteError)
    squared = comparison.on_all_rows(RootMeanSquaredError)
    maes, rows = _fold_means(absolute, own), held_out(own)[0]
    rmse = squared.from_mean(np.maximum(comparison.estimate(_fold_means(squared, own)), 0))
    # R² comes from the mean squared error, since a small fold's own is too unsteady.
    of_the_mean = squared(rows, np.array(weights.mean(squared.y[rows], squared.weight[rows])))
    r2, high, low = 1 - np.square(rmse / (of_the_mean or np.nan))
    total = comparison.total(candidate)
    return {
        **_with_interval("mae", np.maximum(comparison.estimate(maes), 0)),
        **_with_interval("rmse", rmse),
        **_with_interval("r2", (r2, low, high)),
        **_with_interval("difference", comparison.estimate(maes - _fold_means(absolute, usual))),
        "delta": comparison.delta(candidate),
        "total_bias": total.bias,
        "keeps_total": total.is_kept,
    }


def _class_columns(comparison: Comparison, candidate: Candidate) -> dict[str, Any]:
    rate, results = comparison.on_all_rows(ErrorRate), comparison.results[candidate]
    rows, predicted = held_out(results)
    surest = np.argsort(-of_each_class(predicted).max(axis=0), kind="stable")
    surest = surest[: int(SUREST * len(surest))]
    return {
        "log_loss": comparison.error(candidate),
        "auc": _auc(rate, results),
        "accuracy": 1 - rate(rows, predicted),
        "balanced_accuracy": recalls(confusion_of(comparison, candidate)).mean(),
        "sure_error": rate(rows[surest], predicted[..., surest]),
    }


def _fold_means(metric: Metric, results: Sequence[FoldResult]) -> Floats:
    totals = [metric.total(result.fold.test, result.predicted) for result in results]
    return np.asarray(np.divide(totals, [metric.weight[r.fold.test].sum() for r in results]))


def _with_interval(name: str, estimate: Any) -> dict[str, float]:
    return dict(zip((name, f"{name}_low", f"{name}_high"), estimate, strict=True))


def _ranks(metric: Metric, results: Sequence[FoldResult], label: int) -> tuple[Floats, Mask, Ints]:
    """The held-out rows' ranks by a class's probability, whether they have it, and those rows.

    Each fold is ranked by itself, since its model stops at a round of its own.
    """
    ranks = [
        weights.ranks(of_each_class(each.predicted)[label], metric.weight[each.fold.test])
        for each in results
    ]
    rows = held_out(results)[0]
    return np.hstack(ranks), metric.y[rows] == label, rows


def _auc(metric: Metric, results: Sequence[FoldResult]) -> float:
    """The mean over the classes of each one's AUC against the rest."""
    areas = []
    for label in range(metric.class_count):
        ranks, is_own, rows = _ranks(metric, results, label)
        if is_own.any():
            own, rest = (weights.mean(ranks[m], metric.weight[rows[m]]) for m in (is_own, ~is_own))
            areas.append(1 / 2 + own - rest)  # Mann and Whitney's statistic
    return float(np.mean(areas))


def share_at_the_top(comparison: Comparison, candidate: Candidate, label: int) -> float:
    """The share of a class's rows that is in the tenth of all rows likeliest to have it."""
    metric = comparison.on_all_rows(ErrorRate)
    ranks, is_own, rows = _ranks(metric, comparison.results[candidate], label)
    return weights.share(ranks[is_own] > 1 - TOP, metric.weight[rows[is_own]])


def confusion_of(comparison: Comparison, candidate: Candidate) -> pd.DataFrame:
    """Whole rows by their label and their predicted class, as a mean over the repeats."""
    metric, classes = comparison.on_all_rows(ErrorRate), pd.Index(comparison.settings.task.classes)
    rows, predicted = held_out(comparison.results[candidate])
    cells = metric.y[rows].astype(int) * len(classes) + of_each_class(predicted).argmax(axis=0)
    shares = np.bincount(cells, metric.weight[rows], len(classes) ** 2) / metric.weight[rows].sum()
    # Rounding the running sum keeps each label's count, and so the table's.
    counts = np.diff(np.rint(shares.cumsum() * len(np.unique(rows))), prepend=0).astype(int)
    square = counts.reshape(len(classes), -1)
    return pd.DataFrame(square, classes.rename("observed"), classes.rename("predicted"))


def recalls(confusion: pd.DataFrame) -> "pd.Series[float]":
    """The share of each class's rows that is found. NaN if none was held out."""
    return pd.Series(np.diag(confusion), confusion.index) / confusion.sum(axis=1)
