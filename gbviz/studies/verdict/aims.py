"""What the predictions are for. That decides which models are compared, and by which metric."""

from typing import Literal, NamedTuple, TypeAlias, get_args

import numpy as np

from gbviz.arrays import Floats
from gbviz.core.losses import Gamma, Huber, Poisson, SquaredError, Tweedie
from gbviz.errors import InputError
from gbviz.models.tasks import Task
from gbviz.studies.metrics import MeanAbsoluteError, MeanLogLoss, Metric, RootMeanSquaredError

Aim: TypeAlias = Literal["typical", "mean"]
AIMS: tuple[Aim, ...] = get_args(Aim)
OF_THE_MEAN = tuple(each.name for each in (SquaredError, Poisson, Tweedie, Gamma))
SKEWED = 1.5  # how much farther the top twentieth lies from the median than the bottom one
USER_MODEL = "your model"  # in place of a loss


class Candidate(NamedTuple):
    """One way to train a model."""

    loss: str
    without_suspects: bool = False  # without those that are taken for mistakes
    log_target: bool = False


def check_aim(aim: object, task: Task) -> None:
    if not (isinstance(aim, str) and aim in AIMS):
        raise InputError(f"aim must be one of {', '.join(AIMS)}, not {aim!r}.")
    if task.classes and aim == "mean":
        raise InputError(
            'The aim "mean" is for amounts that are added up, and this target holds classes. '
            'Leave the aim out, or for a target of numbers set the task to "regression".'
        )


def metric_for(aim: Aim, task: Task) -> type[Metric]:
    """The median makes the MAE least, the mean the RMSE, and true probabilities the log-loss."""
    if task.classes:
        return MeanLogLoss
    return MeanAbsoluteError if aim == "typical" else RootMeanSquaredError


def candidates_for(aim: Aim, task: Task, y: Floats) -> list[Candidate]:
    """The usual loss comes first. `y` holds the labels that are no mistakes."""
    if aim == "mean":  # a fit to logarithms would miss the total; the gamma loss stands for it
        return [Candidate(loss) for loss in OF_THE_MEAN]
    candidates = [Candidate(loss) for loss in task.compared if loss in task.suited_losses]
    low, middle, high = np.quantile(y, [0.05, 0.5, 0.95])
    if not task.classes and y.min() > 0 and high - middle > SKEWED * (middle - low):
        # Huber does as well as squared error on clean logarithms, and better on the rest.
        candidates.append(Candidate(Huber.name, log_target=True))
    return candidates
