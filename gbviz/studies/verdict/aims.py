"""What the predictions are for. That decides which models are compared, and by which metric."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from typing import ClassVar, Literal, NamedTuple, TypeAlias, get_args

import numpy as np

from gbviz.arrays import Floats
from gbviz.core import weights
from gbviz.core.losses import Gamma, Huber, Poisson, SquaredError, Tweedie
from gbviz.errors import InputError
from gbviz.models.tasks import Classification, Regression, Task
from gbviz.studies.metrics import (
    ErrorRate,
    MeanAbsoluteError,
    MeanLogLoss,
    Metric,
    RootMeanSquaredError,
)

Aim: TypeAlias = Literal["typical", "mean"]
AIMS: tuple[Aim, ...] = get_args(Aim)
# A target is worth fitting as logarithms if its top twentieth lies so many times farther from the
# median than its bottom twentieth. Twentieths, because a few bad labels do not move them.
SKEWED, SKEW_TAIL = 1.5, 0.05
SMALLEST_GAIN = 0.01  # of the error; less is no reason to change anything
WORTH_A_BET = 0.03  # likewise, where chance could explain it, as it nearly always can on few rows
MANY_MISTAKES = 5  # a few huge amounts may be real, but so many are evidence of a fault
USER_MODEL = "your model"  # in place of a loss


class Candidate(NamedTuple):
    """One way to train a model."""

    loss: str
    without_suspects: bool = False  # without those that are taken for mistakes
    log_target: bool = False


class Estimate(NamedTuple):
    """A value with the ends of its confidence interval."""

    value: float
    low: float
    high: float


@dataclass(frozen=True)
class Goal(ABC):
    """What a model should predict, and so the rules by which candidates are compared."""

    task: Task

    metric: ClassVar[type[Metric]]  # ranks the candidates and stops their fits
    metric_column: ClassVar[str]  # its name in the scores and the curves
    second_metric: ClassVar[type[Metric]]  # recorded beside it, on all rows
    second_column: ClassVar[str]
    removal_metric: ClassVar[type[Metric]]  # decides, on all rows, whether to leave mistakes out
    counts_mistakes: ClassVar[bool]  # whether `metric` counts the rows taken for mistakes
    needs_total: ClassVar[bool] = False  # whether the predictions must add up to the labels
    arguments: ClassVar[Mapping[str, str]]  # those of `compare_losses` that ask for this goal

    def candidates(self, y: Floats) -> list[Candidate]:
        """The models to compare, the usual loss first. `y` has the labels that are no mistakes."""
        return [Candidate(loss) for loss in self.task.compared if loss in self.task.suited_losses]

    @abstractmethod
    def best_constant(self, y: Floats, weight: Floats) -> float | Floats:
        """The one prediction for all rows that makes the metric least."""

    @abstractmethod
    def removal_harms(self, gain: Estimate) -> bool:
        """Whether the mistakes should stay in, given what a model gains by leaving them out."""

    def spares_extremes(self, mistake_count: int) -> bool:
        """Whether so many mistakes may be real extremes, to be kept if they matter to the total."""
        return False


class AmountGoal(Goal):
    """The rules that all goals for a target of amounts share."""

    metric_column, second_column = "error", "mae"
    second_metric = MeanAbsoluteError
    removal_metric = MeanAbsoluteError  # the RMSE would reward a model for following mistakes
    counts_mistakes = False  # gross errors would hide the differences between the candidates

    def removal_harms(self, gain: Estimate) -> bool:
        """Plainly wrong amounts stay only if keeping them is the better bet."""
        return gain.value < -(SMALLEST_GAIN if gain.high < 0 else WORTH_A_BET)


class TypicalValue(AmountGoal):
    """Predict each row's median, for predictions that are used one by one."""

    metric = MeanAbsoluteError
    arguments: ClassVar[Mapping[str, str]] = {"aim": "typical"}

    def candidates(self, y: Floats) -> list[Candidate]:
        """The usual candidates, plus Huber on log y if y is positive and skewed to the right."""
        candidates = super().candidates(y)
        low, middle, high = np.quantile(y, [SKEW_TAIL, 0.5, 1 - SKEW_TAIL])
        if y.min() > 0 and high - middle > SKEWED * (middle - low):
            # Huber does as well as squared error on clean logarithms, and better on the rest.
            candidates.append(Candidate(Huber.name, log_target=True))
        return candidates

    def best_constant(self, y: Floats, weight: Floats) -> float:
        """The weighted median of the labels."""
        return weights.median(y, weight)

    def spares_extremes(self, mistake_count: int) -> bool:
        """Whether the apparent mistakes are few enough that they may be real extremes."""
        return mistake_count < MANY_MISTAKES


class MeanValue(AmountGoal):
    """Predict each row's mean, for predictions that are added up."""

    metric, needs_total = RootMeanSquaredError, True
    arguments: ClassVar[Mapping[str, str]] = {"aim": "mean"}

    def candidates(self, y: Floats) -> list[Candidate]:
        """A fit to logarithms would miss the total, so the gamma loss stands in for it."""
        return [Candidate(loss.name) for loss in (SquaredError, Poisson, Tweedie, Gamma)]

    def best_constant(self, y: Floats, weight: Floats) -> float:
        """The weighted mean of the labels."""
        return weights.mean(y, weight)

    def spares_extremes(self, mistake_count: int) -> bool:
        """Always true: for a mean, any number of apparent mistakes may be real extremes."""
        return True


class ClassProbabilities(Goal):
    """Predict each row's probability of each class."""

    metric = removal_metric = MeanLogLoss
    metric_column, second_column = "log_loss", "error"
    second_metric = ErrorRate
    counts_mistakes = True  # they are the rows that a model gets wrong; omitting them flatters it
    arguments: ClassVar[Mapping[str, str]] = {}

    def best_constant(self, y: Floats, weight: Floats) -> float | Floats:
        """Each class's weighted share of the rows, or only the second's if there are two."""
        shares = np.bincount(y.astype(int), weight, len(self.task.classes)) / weight.sum()
        return np.asarray(shares[1] if len(shares) == 2 else shares)

    def removal_harms(self, gain: Estimate) -> bool:
        """A doubted class may well be right, so it stays unless leaving it out gains something."""
        return gain.value < SMALLEST_GAIN


GOALS: dict[str, dict[Aim, type[Goal]]] = {
    Regression.name: {"typical": TypicalValue, "mean": MeanValue},
    Classification.name: {"typical": ClassProbabilities},
}


def goal_for(aim: Aim, task: Task) -> Goal:
    """The rules of comparison for this aim and kind of target. Raises an InputError if none."""
    if not (isinstance(aim, str) and aim in AIMS):
        raise InputError(f"aim must be one of {', '.join(AIMS)}, not {aim!r}.")
    if aim not in GOALS[task.name]:
        raise InputError(
            f'The aim "{aim}" is for amounts that are added up, and this target holds classes. '
            'Leave the aim out, or for a target of numbers set the task to "regression".'
        )
    return GOALS[task.name][aim](task)
