"""The scores and sentences of a verdict on classes."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from gbviz.arrays import Floats, Ints, Mask
from gbviz.core import weights
from gbviz.core.links import of_each_class
from gbviz.studies.cross_validation import FoldResult, held_out
from gbviz.studies.metrics import ErrorRate, Metric
from gbviz.studies.suspects.label_scores import RARE_CLASS
from gbviz.studies.verdict.aims import Candidate
from gbviz.studies.verdict.comparison import Comparison
from gbviz.studies.verdict.summary import (
    NOTABLE_SKILL,
    Outlook,
    ScoreRow,
    Summary,
)
from gbviz.studies.wording import listed, number

SUREST = 1 / 3  # of the rows; far from any boundary, so their errors hint at wrong labels
TOP = 0.1  # of the rows: the top decile, by which a ranking's lift is usually given
NOTABLE_AUC = 0.6  # below it, a ranking is too near to guessing (0.5) to act on
LOW_RECALL = 0.5  # below it, the predicted class misses most of a class's rows


class ClassSummary(Summary):
    """Reports log-loss, accuracy and AUC, and a confusion matrix."""

    sorted_by, error_column, error_heading = "log_loss", "log_loss", "Log-loss"
    why_mistaken = "unlike those of nearly all similar rows"
    about_robust_loss = "which resists flipped labels"
    about_other_loss = "which AdaBoost uses"

    def score_columns(self, comparison: Comparison, candidate: Candidate) -> dict[str, Any]:
        """One candidate's log-loss, AUC, accuracies, and error rate on its surest rows."""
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

    def readable_columns(self, row: ScoreRow) -> dict[str, str]:
        """Formats one candidate's classification scores as text, under their column headings."""
        return {
            "AUC": f"{row['auc']:.3f}",
            "Accuracy": f"{row['accuracy']:.1%}",
            "Rounds": str(row["rounds"]),
            "Mean recall": f"{row['balanced_accuracy']:.1%}",
        }

    def scores_key(self) -> str:
        """The note under the table of scores, which explains mean recall."""
        chance = 1 / len(self.task.classes)
        return (
            f"Mean recall weighs all classes alike, and one class for all rows gets {chance:.0%}."
        )

    def outlook(self, comparison: Comparison, chosen: Candidate, score: ScoreRow) -> Outlook:
        """Says how well new rows are likely to be classified, with the confusion matrix."""
        confusion = confusion_of(comparison, chosen)
        sentences = _outlook_sentences(comparison, chosen, score, confusion)
        return Outlook(sentences, _recall_notes(confusion), confusion=confusion)

    def accuracy_clause(self, metric: Metric, predicted: Floats) -> str:
        """A clause to append to a sentence, which gives the accuracy of these predictions."""
        error_rate = ErrorRate(metric.y, metric.weight, metric.class_count)
        accuracy = 1 - error_rate(np.arange(len(metric.y)), predicted)
        return f", and its class is right {accuracy:.1%} of the time"

    def format_expected(self, value: Any) -> Any:
        """Returns a predicted class unchanged, since it needs no formatting."""
        return value


def _outlook_sentences(
    comparison: Comparison, chosen: Candidate, score: ScoreRow, confusion: pd.DataFrame
) -> list[str]:
    """The accuracy, log-loss and AUC to expect, beside those of a constant guess."""
    others = f"{number(comparison.constant_error)} for a constant guess"
    if chosen != comparison.baseline:
        usual = "your model" if comparison.user_model else "the usual loss"
        usual += " with no row left out" if chosen.without_suspects else ""
        others += f" and {number(comparison.error(comparison.baseline))} for {usual}"
    weighted = "class-weighted " if comparison.settings.task.class_weight_argument else ""
    sizes = confusion.sum(axis=1)
    sentences = [
        f"On new rows like these, expect the predicted class to be right "
        f"{score['accuracy']:.1%} of the time, against {sizes.max() / sizes.sum():.1%} for "
        f"always guessing {str(sizes.idxmax())!r}.",
        f"The probabilities have a {weighted}log-loss of {number(score['log_loss'])}, against "
        f"{others}; lower is better.",
        f"Their AUC is {score['auc']:.3f}, where guessing gets 0.5 and a perfect ranking 1.",
    ]
    has_skill = score["log_loss"] < (1 - NOTABLE_SKILL) * comparison.constant_error
    if not (has_skill or score["auc"] > NOTABLE_AUC):
        return ["The features say next to nothing about the class.", *sentences]
    rarest = int(sizes.where(sizes > 0).argmin())
    if sizes.iloc[rarest] < RARE_CLASS * sizes.mean():
        name, share = str(sizes.index[rarest]), _share_at_the_top(comparison, chosen, rarest)
        top = f"the top tenth holds {share:.0%} of all {name!r} rows"
        return [f"Rank rows by their probability of {name!r}: {top}.", *sentences]
    return sentences


def _recall_notes(confusion: pd.DataFrame) -> list[str]:
    """A warning that names the rarer classes which the predicted class mostly misses."""
    rows = confusion.sum(axis=1)
    missed = rows[(recalls(confusion) < LOW_RECALL) & (rows < rows.mean())] / rows.sum()
    named = [f"{str(name)!r} ({share:.1%} of the rows)" for name, share in missed.items()]
    if not named:
        return []
    return [
        f"The predicted class misses most of {listed(named)}, since another class is usually "
        "likelier. To find more, take the rows with its highest probabilities (predict_proba)."
    ]


def confusion_of(comparison: Comparison, candidate: Candidate) -> pd.DataFrame:
    """A candidate's confusion matrix on held-out rows, as a mean over the repeats."""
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


class _Ranking(NamedTuple):
    """The held-out rows, ranked by their probability of one class."""

    ranks: Floats  # from 0 to 1
    is_member: Mask  # of that class
    rows: Ints


def _ranking(metric: Metric, results: Sequence[FoldResult], label: int) -> _Ranking:
    """Ranks the held-out rows by their probability of the class `label`.

    Each fold is ranked by itself, since its model stops at a round of its own.
    """
    ranks = [
        weights.ranks(of_each_class(each.predicted)[label], metric.weight[each.fold.test])
        for each in results
    ]
    rows = held_out(results)[0]
    return _Ranking(np.hstack(ranks), metric.y[rows] == label, rows)


def _auc(metric: Metric, results: Sequence[FoldResult]) -> float:
    """The mean over the classes of each one's AUC against the rest."""
    areas = []
    for label in range(metric.class_count):
        ranks, is_member, rows = _ranking(metric, results, label)
        if is_member.any():
            members, rest = (
                weights.mean(ranks[m], metric.weight[rows[m]]) for m in (is_member, ~is_member)
            )
            areas.append(1 / 2 + members - rest)  # Mann and Whitney's statistic
    return float(np.mean(areas))


def _share_at_the_top(comparison: Comparison, candidate: Candidate, label: int) -> float:
    """The share of a class's rows that is in the tenth of all rows likeliest to have it."""
    metric = comparison.on_all_rows(ErrorRate)
    ranks, is_member, rows = _ranking(metric, comparison.results[candidate], label)
    return weights.share(ranks[is_member] > 1 - TOP, metric.weight[rows[is_member]])
