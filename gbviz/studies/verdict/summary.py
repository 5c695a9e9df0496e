"""What a verdict says differently for each kind of target. amounts.py and classes.py fill it in."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, ClassVar, TypeAlias

import pandas as pd

from gbviz.arrays import Floats
from gbviz.models.tasks import Task
from gbviz.studies.metrics import Metric
from gbviz.studies.verdict.aims import Candidate
from gbviz.studies.verdict.comparison import Comparison
from gbviz.studies.verdict.ranges import Range
from gbviz.studies.wording import number

ScoreRow: TypeAlias = "pd.Series[Any]"  # one candidate's row of the scores
NOTABLE_SKILL = 0.02  # of a constant's error; a model that gains less has learned next to nothing


@dataclass(frozen=True, eq=False)
class Outlook:
    """What to expect of the chosen model on new rows."""

    sentences: list[str]
    notes: list[str]  # on what it does badly
    range: Range | None = None
    confusion: pd.DataFrame | None = None
    no_skill_note: str = ""  # if it hardly beats a constant, and the sentences do not say so


@dataclass(frozen=True)
class Summary(ABC):
    """Turns a finished comparison into the scores and sentences for one kind of target."""

    task: Task

    sorted_by: ClassVar[str]  # the column that orders `Verdict.scores`
    error_column: ClassVar[str]  # the one that orders the table for people
    error_heading: ClassVar[str]  # its heading there
    why_mistaken: ClassVar[str]  # "These labels look like mistakes: they are …"
    about_robust_loss: ClassVar[str]  # "Train with this loss, …"
    about_other_loss: ClassVar[str]  # likewise, for one that is neither robust nor the usual one

    @abstractmethod
    def score_columns(self, comparison: Comparison, candidate: Candidate) -> dict[str, Any]:
        """A candidate's scores, beyond those that every kind of target has."""

    @abstractmethod
    def readable_columns(self, row: ScoreRow) -> dict[str, str]:
        """Those scores and the rounds as text for people, by heading."""

    @abstractmethod
    def scores_key(self) -> str:
        """A sentence that explains the least obvious of those columns."""

    @abstractmethod
    def outlook(self, comparison: Comparison, chosen: Candidate, score: ScoreRow) -> Outlook:
        """What to expect of the chosen candidate, whose row of the scores is `score`."""

    def accuracy_clause(self, metric: Metric, predicted: Floats) -> str:
        """What to add to a sentence on the error of these predictions for all the metric's rows."""
        return ""

    @abstractmethod
    def format_expected(self, value: Any) -> Any:
        """A row's expected label for a table's cell, without digits that it cannot have."""


def is_multiple(change: float) -> bool:
    """Whether a relative change is too large for a percentage, and reads better as a multiple."""
    return abs(change) > 1


def change_text(change: float) -> str:
    """A relative change as "+12.3%", or a large one as "×40"."""
    return f"×{number(1 + change)}" if is_multiple(change) else f"{change:+z.1%}"


def ratio_phrase(ratio: float, form: str = ".0%") -> str:
    """A ratio in words that go before its denominator: "12% below", or "40 times"."""
    if is_multiple(ratio - 1):
        return f"{number(ratio)} times"
    return f"{abs(ratio - 1):{form}} {'above' if ratio > 1 else 'below'}"


def with_interval(name: str, estimate: Any) -> dict[str, float]:
    """The three columns of the scores that hold a value and the ends of its interval."""
    return dict(zip((name, f"{name}_low", f"{name}_high"), estimate, strict=True))


def interval_text(row: ScoreRow, name: str, show: Callable[[float], str]) -> str:
    """Those three columns as "1.2 (1.1 to 1.3)", or "" if there is no value."""
    value, low, high = (row[name + end] for end in ("", "_low", "_high"))
    return "" if pd.isna(value) else f"{show(value)} ({show(low)} to {show(high)})"
