"""The scores and sentences of a verdict on amounts."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from gbviz.arrays import Floats
from gbviz.core import weights
from gbviz.core.losses import LOSSES
from gbviz.studies.cross_validation import FoldResult, held_out
from gbviz.studies.metrics import MeanAbsoluteError, Metric, RootMeanSquaredError
from gbviz.studies.verdict.aims import USER_MODEL, Candidate
from gbviz.studies.verdict.comparison import Comparison
from gbviz.studies.verdict.ranges import Range, range_of
from gbviz.studies.verdict.summary import (
    NOTABLE_SKILL,
    Outlook,
    ScoreRow,
    Summary,
    change_text,
    interval_text,
    is_multiple,
    ratio_phrase,
    with_interval,
)
from gbviz.studies.wording import loss_name, number

NOTABLE_BIAS = 0.02  # of the total; a smaller miss is not worth a warning


class AmountSummary(Summary):
    """Reports errors in the target's units, a range for new labels, and the miss of the total."""

    sorted_by, error_column, error_heading = "mae", "error", "Error"
    why_mistaken = "too far from those of similar rows to be chance"
    about_robust_loss = "which resists extreme labels"
    about_other_loss = "which suits counts and amounts"

    def score_columns(self, comparison: Comparison, candidate: Candidate) -> dict[str, Any]:
        """One candidate's MAE, RMSE and R² with intervals, its δ and the bias of its total."""
        results = comparison.results[candidate]
        usual = comparison.results[comparison.baseline][: len(results)]
        absolute = comparison.on_all_rows(MeanAbsoluteError)
        squared = comparison.on_all_rows(RootMeanSquaredError)
        maes, rows = _fold_means(absolute, results), held_out(results)[0]
        rmse = squared.from_mean(np.maximum(comparison.estimate(_fold_means(squared, results)), 0))
        # R² comes from the mean squared error, since a small fold's own is too unsteady.
        of_the_mean = squared(rows, np.array(weights.mean(squared.y[rows], squared.weight[rows])))
        r2, high, low = 1 - np.square(rmse / (of_the_mean or np.nan))
        total = comparison.total(candidate)
        return {
            **with_interval("mae", np.maximum(comparison.estimate(maes), 0)),
            **with_interval("rmse", rmse),
            **with_interval("r2", (r2, low, high)),
            **with_interval("difference", comparison.estimate(maes - _fold_means(absolute, usual))),
            "delta": comparison.delta(candidate),
            "total_bias": total.bias,
            "keeps_total": total.is_kept,
        }

    def readable_columns(self, row: ScoreRow) -> dict[str, str]:
        """Formats one candidate's regression scores as text, under their column headings."""
        total = change_text(row["total_bias"]) + ("" if row["keeps_total"] else " *")
        return {
            "Total off by": "" if pd.isna(row["total_bias"]) else total,
            "Rounds": str(row["rounds"]),
            "δ": "" if pd.isna(row["delta"]) or row["log_target"] else number(row["delta"]),
            "MAE, all rows": interval_text(row, "mae", number),
            "R², all rows": interval_text(row, "r2", "{:.3f}".format),
        }

    def scores_key(self) -> str:
        """The note under the table of scores, which explains its star."""
        return "A star marks a total that is missed by more than chance."

    def outlook(self, comparison: Comparison, chosen: Candidate, score: ScoreRow) -> Outlook:
        """Says how far off predictions for new rows are likely to be, with any warnings."""
        label_range, no_skill_note = _range(comparison, chosen), ""
        if score["error"] >= (1 - NOTABLE_SKILL) * comparison.constant_error:
            no_skill_note = (
                "The model does hardly better than a constant: it finds little in the features."
            )
        sentences = _outlook_sentences(comparison, chosen, score, label_range)
        notes = _total_notes(comparison, chosen)
        return Outlook(sentences, notes, range=label_range, no_skill_note=no_skill_note)

    def format_expected(self, value: Any) -> str:
        """Formats a predicted amount: whole from 1,000, or else to four significant digits."""
        return f"{value:,.0f}" if 1e3 <= abs(value) < 1e15 else f"{value:#.4g}"


def _outlook_sentences(
    comparison: Comparison, chosen: Candidate, score: ScoreRow, label_range: Range
) -> list[str]:
    """The error to expect, beside the baseline's and a constant's, and the labels' range."""
    error, baseline = score["error"], comparison.baseline
    is_typical, has_mistakes = not comparison.goal.needs_total, bool(comparison.mistakes.any())
    size = number(comparison.expected_error(chosen))
    measure = "on average" if is_typical else "as a root mean square (RMSE)"
    sentences = [f"On new rows like these, expect predictions to be off by {size} {measure}."]
    opening = "That is"
    if has_mistakes:
        opening = f"On the rest, expect {number(error)}, which is"
        sentences.append("Some of their labels will be mistakes too.")

    guess = f"always guessing the {'median' if is_typical else 'mean'}"
    others = [_comparison_phrase(error, comparison.constant_error, guess)]
    if chosen != baseline:
        usual = loss_name(baseline.loss) + (
            " and no row left out" if chosen.without_suspects else ""
        )
        others.insert(0, _comparison_phrase(error, comparison.error(baseline), usual))
    sentences.append(f"{opening} {', and '.join(others)}.")
    labels = "right labels" if has_mistakes else "labels"
    low, high = (
        _offset_phrase(end, label_range.is_ratio) for end in (label_range.low, label_range.high)
    )
    sentences.append(f"Nine {labels} in ten lie between {low} and {high} the prediction.")
    if not is_typical and pd.notna(bias := score["total_bias"]):
        chance = ", which is within chance" if score["keeps_total"] else ""
        total = f"{ratio_phrase(1 + bias, '.1%')} the true total"
        sentences.append(f"Added up, the predictions come to {total}{chance}.")
    return sentences


def _total_notes(comparison: Comparison, chosen: Candidate) -> list[str]:
    """A warning if the chosen loss, by predicting the typical value, misses the total."""
    if chosen.loss == USER_MODEL or not LOSSES[chosen.loss].robust:
        return []
    bias, usual = (comparison.total(each).bias for each in (chosen, comparison.baseline))
    # A miss that squared error shares comes from drift or chance, not from the loss.
    due_to_the_loss = (bias - usual) * (1 if bias > 0 else -1)
    if not (abs(bias) >= NOTABLE_BIAS and due_to_the_loss >= NOTABLE_BIAS / 2):
        return []
    return [
        f"Summed, this model's predictions come to {ratio_phrase(1 + bias, '.1%')} the total of "
        f"{comparison.sample.data.target_name!r}, since it predicts the typical value. For a loss "
        "that keeps the total, choose Added up (--aim mean, aim=)."
    ]


def _range(comparison: Comparison, chosen: Candidate) -> Range:
    """The range around a prediction that holds nine in ten of the sound held-out labels."""
    metric, (rows, predicted) = comparison.metric, held_out(comparison.results[chosen])
    if not (counts := metric.weight[rows] > 0).any():
        return range_of(metric.y[rows], predicted, np.ones(len(rows)))
    return range_of(metric.y[rows[counts]], predicted[counts], metric.weight[rows[counts]])


def _fold_means(metric: Metric, results: Sequence[FoldResult]) -> Floats:
    """Each fold's mean loss under this metric."""
    totals = [metric.total(result.fold.test, result.predicted) for result in results]
    return np.asarray(np.divide(totals, [metric.weight[r.fold.test].sum() for r in results]))


def _comparison_phrase(error: float, other: float, name: str) -> str:
    """An error against another, in words such as "12% less than with Huber (3.4)"."""
    change = error / other - 1 if other else 0.0
    words = f"{abs(change):.0%} {'less' if change < 0 else 'more'} than"
    if is_multiple(change):
        words = f"{number(change + 1)} times as much as"
    elif round(change, 2) == -1:
        words = "far less than"
    return f"{'about the same as' if abs(change) < 0.005 else words} with {name} ({number(other)})"


def _offset_phrase(end: float, is_ratio: bool) -> str:
    """A difference or a ratio, in words such as "12 below" or "12% below"."""
    return (
        ratio_phrase(end) if is_ratio else f"{number(abs(end))} {'above' if end > 0 else 'below'}"
    )
