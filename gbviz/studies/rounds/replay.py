"""A fit that can be looked at round by round."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import NamedTuple

import numpy as np
import pandas as pd

from gbviz.arrays import Floats, Ints
from gbviz.core.links import end_to_end, of_each_class
from gbviz.data.arguments import is_whole
from gbviz.data.dataset import SAMPLE_STREAM, Dataset
from gbviz.errors import InputError
from gbviz.models.fitting import fit
from gbviz.models.model import Model
from gbviz.models.settings import Settings
from gbviz.models.tasks import Task
from gbviz.studies.wording import number

WORST_SHARE = 0.02  # of a sample, kept for the rows that the model fits worst
BLOCK_ROWS = 12_000  # of several rounds together, which stay in the processor's cache


class Error(NamedTuple):
    """The mean of a task's `error`, by which models with different losses compare."""

    key: str
    name: str
    short: str
    show: Callable[[float], str]


MAE = Error("mae", "mean absolute error", "MAE", number)
ERROR_RATE = Error("error_rate", "error rate", "error rate", "{:.1%}".format)


@dataclass(frozen=True, eq=False, repr=False)
class Replay:
    """A fitted model with its data. Any round is computed from the trees, on request.

    Round 0 is the starting model.
    """

    dataset: Dataset
    model: Model

    @classmethod
    def of(cls, dataset: Dataset, settings: Settings) -> "Replay":
        check_suited(dataset, settings)
        train = dataset.is_train
        return cls(dataset, fit(settings, dataset.features[train], dataset.labels[train]))

    def __repr__(self) -> str:
        rows = self.dataset.is_train.sum()
        return f"<Replay of {self.rounds} rounds of {self.model.settings.loss} on {rows} rows>"

    @property
    def rounds(self) -> int:
        return self.model.rounds

    @property
    def task(self) -> Task:
        return self.model.settings.task

    def predictions(self, at: int, *, held_out: bool = False) -> Floats:
        """The training rows' predictions at a round, or the held-out rows'.

        For classes they are probabilities, as an array [row, class].
        """
        rows = self.dataset.is_test == held_out
        if not rows.any():
            raise InputError("This replay has no held-out rows. Pass it X_test and y_test.")
        predicted = self.model.predict(self.dataset.features[rows], self.check_round(at))
        return of_each_class(predicted).T if self.task.classes else predicted

    def residuals(self, at: int, *, held_out: bool = False) -> Floats:
        """Observed less predicted."""
        observed: Floats = self.dataset.target[self.dataset.is_test == held_out]
        if self.task.classes:
            observed = np.eye(len(self.task.classes))[observed.astype(int)]
        return observed - self.predictions(at, held_out=held_out)

    @property
    def history(self) -> pd.DataFrame:
        """A row for each round: the mean loss, the mean absolute error, and the residuals' sum.

        Classes have the error rate in place of the last two.
        Held-out rows are scored on their labels as they were before any corruption on purpose.
        """
        return self._measured[0]

    @cached_property
    def _measured(self) -> tuple[pd.DataFrame, list[dict[str, float]]]:
        data, task = self.dataset, self.task
        order = np.argsort(data.is_test, kind="stable")
        labels = np.where(data.is_test, data.clean_target, data.target)[order]
        counts = np.array([data.is_train.sum(), data.is_test.sum()])
        starts, held_out = np.array([0, counts[0]])[counts > 0], slice(counts[0], None)
        stages, blocks, scores = self.model.stages(data.features.iloc[order]), [], []
        while len(frames := np.array(list(islice(stages, 1 + BLOCK_ROWS // len(data))))):
            rows = end_to_end(labels, frames)
            miss = np.subtract(*task.drawn(*rows))
            measures = self.model.loss_values(*rows), task.error(*rows), miss
            blocks.append(np.add.reduceat(np.reshape(measures, (3, len(frames), -1)), starts, 2))
            if counts[1]:
                own = task.measures_by_round(labels[held_out], frames[..., held_out])
                by_round = np.transpose(list(own.values())).tolist()
                scores += [dict(zip(own, each, strict=True)) for each in by_round]
        sums = np.full((3, self.rounds + 1, 2), np.nan)  # [measure, round, training or held out]
        sums[..., : len(starts)] = np.concatenate(blocks, axis=1)
        means = np.hstack(sums[:2] / np.maximum(counts, 1))
        names = [f"{rows}_{key}" for key in ("loss", self.error.key) for rows in ("train", "test")]
        history = pd.DataFrame(means, columns=names)
        return history if task.classes else history.assign(residual_sum=sums[2, :, 0]), scores

    @property
    def error(self) -> Error:
        return ERROR_RATE if self.task.classes else MAE

    @property
    def best_round(self) -> int | None:
        """The round with the least held-out loss, or None without held-out rows."""
        return int(self.history["test_loss"].argmin()) if self.dataset.is_test.any() else None

    def check_round(self, at: int | None) -> int:
        """None stands for the last round."""
        if at is None:
            return self.rounds
        if not (is_whole(at, 0) and at <= self.rounds):
            raise InputError(f"A round must be a whole number from 0 to {self.rounds}, not {at!r}.")
        return int(at)

    def frames(self, features: pd.DataFrame) -> Floats:
        """Predictions as an array [round, row], or [round, class, row]. For a sample only."""
        return np.array(list(self.model.stages(features)))

    def steps(self, features: pd.DataFrame, of: int) -> Floats:
        """What each round adds to one of the scores, as an array [round, row]."""
        stages = self.model.trees.stages(*self.model.inputs(features))
        scores = np.array([np.atleast_2d(each)[self.score_of(of)].copy() for each in stages])
        return np.diff(scores, axis=0, prepend=scores[:1]) * self.model.link.scale

    def score_of(self, of: int) -> int:
        """Which of a round's trees is that class's. Two classes share one."""
        return of if len(self.task.classes) > 2 else 0

    def class_shown(self, of: int | None) -> int:
        """The class whose trees are looked into. The trees of two classes are the second's."""
        count = len(self.task.classes)
        return 1 if count == 2 else of if of is not None and of < count else 0

    def sample(self, most: int) -> Ints:
        """At most `most` rows to draw: the worst-fitted, the known outliers, then random ones."""
        data = self.dataset
        if len(data) <= most:
            return np.arange(len(data))
        order = np.random.default_rng(SAMPLE_STREAM).permutation(len(data))
        misfit = abs(np.subtract(*self.task.drawn(data.target, self.model.predict(data.features))))
        worst = np.argsort(-misfit)[: max(1, int(most * WORST_SHARE))]
        outliers = order[data.is_outlier[order]][: most // 2]
        return np.sort(pd.unique(np.concatenate([worst, outliers, order[:most]]))[:most])


def check_suited(data: Dataset, settings: Settings) -> None:
    """Held-out labels count too, since the loss scores them."""
    rows = pd.Series(0, range(len(data)) if data.lines is None else data.lines)
    noun, placed = "row" if data.lines is None else "line", data.is_outlier & data.is_train
    # An added point has no clean label. The table's own come first, since no undoing mends those.
    settings.check_suited(np.where(placed, np.inf, data.clean_target), rows, noun)
    mend = "They were spoiled or placed on purpose: undo that, change the kind of outlier"
    settings.check_suited(data.target, rows, noun, mend)


def held_out_scores(replay: Replay) -> list[dict[str, float]]:
    """The task's measures at each round, or nothing without held-out rows."""
    return replay._measured[1]
