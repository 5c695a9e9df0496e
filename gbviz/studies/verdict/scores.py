"""The table of each candidate's cross-validated scores."""

from typing import Any

import pandas as pd

from gbviz.models.tasks import Classification, Regression, Task
from gbviz.studies.verdict.aims import Candidate
from gbviz.studies.verdict.amounts import AmountSummary
from gbviz.studies.verdict.classes import ClassSummary
from gbviz.studies.verdict.comparison import Comparison
from gbviz.studies.verdict.summary import Summary, with_interval

SUMMARIES: dict[str, type[Summary]] = {
    Regression.name: AmountSummary,
    Classification.name: ClassSummary,
}


def summary_for(task: Task) -> Summary:
    """The object that words and scores a verdict on this kind of target."""
    return SUMMARIES[task.name](task)


def candidate_of(row: "pd.Series[Any]") -> Candidate:
    """The candidate that a row of the scores is about."""
    return Candidate(row["loss"], bool(row["without_suspects"]), bool(row["log_target"]))


def scores_of(comparison: Comparison) -> pd.DataFrame:
    """The table of scores: a row for each candidate, the least MAE or log-loss first."""
    summary = summary_for(comparison.settings.task)
    scores = pd.DataFrame(
        {
            **candidate._asdict(),
            "error": comparison.error(candidate, comparison.curve_metrics["error"]),
            **with_interval("gain", comparison.gain(candidate, comparison.baseline)),
            **summary.score_columns(comparison, candidate),
            "rounds": comparison.rounds(candidate),
            "folds": len(results),
        }
        for candidate, results in comparison.results.items()
    )
    # As 0 and 1, since released scripts print every column but the loss as a number.
    scores = scores.astype(dict.fromkeys(scores.select_dtypes(bool), int))
    return scores.sort_values(summary.sorted_by, kind="stable", ignore_index=True)
