"""What the predictions are for. That decides which models compete, and how they are judged."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import ClassVar, Literal, NamedTuple, TypeAlias, get_args

import numpy as np
import pandas as pd

from gbviz.arrays import Floats, Ints, Mask
from gbviz.core import weights
from gbviz.core.losses import Gamma, Poisson, SquaredError, Tweedie
from gbviz.errors import InputError
from gbviz.models.model import Model
from gbviz.models.settings import Settings
from gbviz.models.tasks import Task
from gbviz.studies.folds import Fold
from gbviz.studies.suspects.hints import CODE
from gbviz.studies.suspects.scoring import THRESHOLD

Aim: TypeAlias = Literal["typical", "mean"]
AIMS: tuple[Aim, ...] = get_args(Aim)
OF_THE_MEAN = tuple(each.name for each in (SquaredError, Poisson, Tweedie, Gamma))
# A real tail thins out just past the threshold of suspicion. Mistakes stand clear of it,
# or have a slip that explains them.
PLAINLY_WRONG = 2 * THRESHOLD


class Candidate(NamedTuple):
    loss: str
    without_suspects: bool = False

    def rows(self, rows: Ints, suspect: Mask) -> Ints:
        """Those among them that it trains on."""
        return rows[~suspect[rows]] if self.without_suspects else rows


YOURS = Candidate("your model")  # as its owner runs it


@dataclass(frozen=True, eq=False)
class Yardstick:
    """The error that ranks the candidates and picks their stopping rounds."""

    aim: Aim
    task: Task
    y: Floats
    suspect: Mask
    summed: Mask  # the rows that make up the true total
    weight: Floats
    baseline: Candidate

    measures: ClassVar = {"typical": "MAE", "mean": "RMSE"}
    curve_names: ClassVar = "mae", "error"
    stops_by: ClassVar = "error"  # the curve of `stopping`

    @classmethod
    def of(
        cls, aim: Aim, task: Task, suspects: pd.DataFrame, weight: Floats, baseline: Candidate
    ) -> "Yardstick":
        suspect, hint = suspects["suspect"].to_numpy(), suspects["hint"]
        if task.classes:
            y = task.check_target(suspects["observed"], len(suspects))
            return ClassYardstick(aim, task, y, suspect, np.ones_like(suspect), weight, baseline)
        is_plain = (suspects["score"] > PLAINLY_WRONG) | (hint != "")
        are_real = not (is_plain.sum() > suspect.sum() / 2 or (hint == CODE).any())
        summed = ~suspect | are_real
        return cls(aim, task, suspects["observed"].to_numpy(), suspect, summed, weight, baseline)

    @cached_property
    def counted(self) -> Mask:
        """Gross labels would hide the differences. Real extremes matter only to a mean."""
        return ~self.suspect if self.aim == "typical" else self.summed

    def weights(self, rows: Ints) -> Floats:
        return weights.counts(weights.take(self.weight, rows), len(rows))

    def sizes(self, folds: Sequence[Fold]) -> Floats:
        return np.array([self.weights(fold.test).sum() for fold in folds])

    def error(self, rows: Ints, predicted: Floats) -> Floats:
        """MAE, which the median makes least, or RMSE, which the mean does."""
        counted = self.counted[rows] | ~self.counted[rows].any()
        misses = self.task.error(self.y[rows][counted], predicted[..., counted])
        return self.pooled(misses, self.weights(rows[counted]))

    def stopping(self, rows: Ints, stages: Floats, model: Model) -> Floats:
        """The curve that picks the stopping round."""
        return self.error(rows, stages)

    def curves(self, rows: Ints, stages: Floats, model: Model | None = None) -> Floats:
        maes = np.average(self.task.error(self.y[rows], stages), 1, self.weights(rows))
        return np.array([maes, self.error(rows, stages)])

    def least(self, rows: int) -> float:
        """The least error that so many rows can tell from none."""
        return 0

    def pooled(self, errors: Floats, sizes: Floats) -> Floats:
        """One error from those of several rows or folds, along the last axis."""
        if self.aim == "typical":
            return np.asarray(np.average(errors, -1, sizes))
        unit = errors.max() or 1.0  # or squares could overflow
        return np.asarray(unit * np.sqrt(np.average(np.square(errors / unit), -1, sizes)))

    def of_a_constant(self, folds: Sequence[Fold]) -> float:
        """The error of a guess that uses no feature."""
        centre = weights.median if self.aim == "typical" else weights.mean
        known = (fold.train[self.counted[fold.train]] for fold in folds)
        known = (rows if len(rows) else np.arange(len(self.y)) for rows in known)
        guesses = [centre(self.y[rows], weights.take(self.weight, rows)) for rows in known]
        tests = [fold.test for fold in folds]
        return float(self.error(np.concatenate(tests), np.repeat(guesses, list(map(len, tests)))))

    def candidates(self, settings: Settings, folds: Sequence[Fold]) -> list[Candidate]:
        """The usual loss comes first."""
        if self.aim == "typical":
            return [Candidate(loss) for loss in self.task.compared]

        def suits(candidate: Candidate) -> bool:
            loss = replace(settings, loss=candidate.loss).make_loss()
            known = (self.y[candidate.rows(fold.train, self.suspect)] for fold in folds)
            everywhere = self.y[candidate.rows(np.arange(len(self.y)), self.suspect)]
            return all(map(np.any, known)) and not loss.unsuited(everywhere).any()

        ways = (False, True) if self.suspect.any() else (False,)
        baseline, *others = (Candidate(loss, without) for without in ways for loss in OF_THE_MEAN)
        return [baseline, *filter(suits, others)]


class ClassYardstick(Yardstick):
    """The error rate. Random flips among the held-out labels keep models in the same order by it,
    whereas log-loss would reward learning the flips.
    """

    measures: ClassVar = {"typical": "error rate"}
    curve_names = "own_loss", "error"
    stops_by = "own_loss"

    @cached_property
    def counted(self) -> Mask:
        """Suspects are rows that a model gets wrong, so leaving them out would flatter it."""
        return self.summed

    def stopping(self, rows: Ints, stages: Floats, model: Model) -> Floats:
        """The model's own loss. The error rate jumps about, and is flat while a class is missed."""
        losses = [model.loss_values(self.y[rows], stage) for stage in stages]
        return np.asarray(np.average(losses, 1, self.weights(rows)))

    def curves(self, rows: Ints, stages: Floats, model: Model | None = None) -> Floats:
        errors = [self.task.error(self.y[rows], stage) for stage in stages]
        own = self.stopping(rows, stages, model) if model else [np.nan]
        return np.array([own, np.average(errors, 1, self.weights(rows))])

    def least(self, rows: int) -> float:
        return 0.5 / rows

    def of_a_constant(self, folds: Sequence[Fold]) -> float:
        """That of the class that is commonest among the scored rows."""
        scored = np.concatenate([fold.test for fold in folds])
        sizes = np.bincount(self.task.strata(self.y[scored]), self.weights(scored))
        return float(1 - sizes.max() / sizes.sum())

    def candidates(self, settings: Settings, folds: Sequence[Fold]) -> list[Candidate]:
        scored = np.concatenate([fold.test for fold in folds])
        if not all(np.ptp(self.y[rows]) for rows in (scored, *(fold.train for fold in folds))):
            raise InputError(
                "This split leaves only one class to train on or to score, as when the rows are "
                "sorted by class. Split by another column, or at random."
            )
        return [Candidate(name) for name in self.task.compared if name in self.task.suited_losses]


def check_aim(aim: object, task: Task) -> None:
    if not (isinstance(aim, str) and aim in AIMS):
        raise InputError(f"aim must be one of {', '.join(AIMS)}, not {aim!r}.")
    if task.classes and aim == "mean":
        raise InputError(
            'The aim "mean" is for amounts that are added up, and this target holds classes. '
            "Leave the aim out."
        )
