"""A fit that can be looked at round by round."""

from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import NamedTuple

import numpy as np
import pandas as pd

from gbviz.arrays import Floats, Ints
from gbviz.core.links import end_to_end
from gbviz.core.tree import Tree
from gbviz.data.arguments import is_whole
from gbviz.data.dataset import SAMPLE_STREAM, Dataset
from gbviz.errors import InputError
from gbviz.models.fitting import fit
from gbviz.models.model import Model
from gbviz.models.settings import Settings
from gbviz.models.tasks import Task
from gbviz.studies.rounds.targets import ErrorMetric, Target, target_for

WORST_SHARE = 0.02  # of a sample goes to the worst-fitted rows, so that unmarked outliers show
BLOCK_ROWS = 12_000  # of several rounds together, which stay in the processor's cache


class _RoundScores(NamedTuple):
    history: pd.DataFrame
    held_out: list[dict[str, float]]  # the task's metrics at each round


@dataclass(frozen=True, eq=False, repr=False)
class Replay:
    """A fitted model with its data. Any round is computed from the trees, on request.

    Round 0 is the starting model.
    """

    dataset: Dataset
    model: Model

    @classmethod
    def of(cls, dataset: Dataset, settings: Settings) -> "Replay":
        """Fits a model to the data set's training rows, and returns its replay."""
        check_suited(dataset, settings)
        train = dataset.is_train
        return cls(dataset, fit(settings, dataset.features[train], dataset.labels[train]))

    def __repr__(self) -> str:
        rows = self.dataset.is_train.sum()
        return f"<Replay of {self.rounds} rounds of {self.model.settings.loss} on {rows} rows>"

    @property
    def rounds(self) -> int:
        """The number of boosting rounds in the model."""
        return self.model.rounds

    @property
    def task(self) -> Task:
        """The model's task: regression or classification."""
        return self.model.settings.task

    def predictions(self, at: int, *, held_out: bool = False) -> Floats:
        """The training rows' predictions at a round, or the held-out rows'.

        For classes they are probabilities, as an array [row, class].
        """
        rows = self.dataset.is_test == held_out
        if not rows.any():
            raise InputError("This replay has no held-out rows. Pass it X_test and y_test.")
        predicted = self.model.predict(self.dataset.features[rows], self.check_round(at))
        return self.target.predictions_by_row(predicted)

    def residuals(self, at: int, *, held_out: bool = False) -> Floats:
        """Returns observed minus predicted at a round, for the training or the held-out rows."""
        labels = self.dataset.target[self.dataset.is_test == held_out]
        return self.target.labels_by_row(labels) - self.predictions(at, held_out=held_out)

    @property
    def history(self) -> pd.DataFrame:
        """A row for each round: the mean loss, the mean absolute error, and the residuals' sum.

        Classes have the error rate in place of the last two.
        Held-out rows are scored on their labels as they were before any corruption on purpose.
        """
        return self._scores_by_round.history

    @cached_property
    def _scores_by_round(self) -> _RoundScores:
        """Scores the training and the held-out rows at every round, in one pass over the trees."""
        data, task = self.dataset, self.task
        order = np.argsort(data.is_test, kind="stable")  # training rows first
        labels = np.where(data.is_test, data.clean_target, data.target)[order]
        counts = np.array([data.is_train.sum(), data.is_test.sum()])
        starts, held_out = np.array([0, counts[0]])[counts > 0], slice(counts[0], None)
        predictions = self.model.stages(data.features.iloc[order])
        rounds_per_block = 1 + BLOCK_ROWS // len(data)
        blocks, scores = [], []
        while len(frames := np.array(list(islice(predictions, rounds_per_block)))):
            rows = end_to_end(labels, frames)
            residuals = np.subtract(*task.drawn(*rows))
            per_row = self.model.loss_values(*rows), task.error(*rows), residuals
            blocks.append(np.add.reduceat(np.reshape(per_row, (3, len(frames), -1)), starts, 2))
            if counts[1]:
                metrics = task.measures_by_round(labels[held_out], frames[..., held_out])
                by_round = np.transpose(list(metrics.values())).tolist()
                scores += [dict(zip(metrics, each, strict=True)) for each in by_round]
        sums = np.full((3, self.rounds + 1, 2), np.nan)  # [quantity, round, training or held out]
        sums[..., : len(starts)] = np.concatenate(blocks, axis=1)
        loss_sums, error_sums, residual_sums = sums
        means = np.hstack([each / np.maximum(counts, 1) for each in (loss_sums, error_sums)])
        names = [f"{rows}_{key}" for key in ("loss", self.error.key) for rows in ("train", "test")]
        history = pd.DataFrame(means, columns=names)
        return _RoundScores(self.target.with_residual_sums(history, residual_sums[:, 0]), scores)

    @cached_property
    def target(self) -> Target:
        """What differs between a replay of amounts and a replay of classes."""
        return target_for(self.dataset, self.model)

    @property
    def error(self) -> ErrorMetric:
        """The metric that compares models with different losses: MAE, or the error rate."""
        return self.target.error

    @cached_property
    def best_round(self) -> int | None:
        """The round with the least held-out loss, or None without held-out rows."""
        return int(self.history["test_loss"].argmin()) if self.dataset.is_test.any() else None

    def check_round(self, at: int | None) -> int:
        """Returns `at`, or the last round for None. Raises InputError if it is not a round."""
        if at is None:
            return self.rounds
        if not (is_whole(at, 0) and at <= self.rounds):
            raise InputError(f"A round must be a whole number from 0 to {self.rounds}, not {at!r}.")
        return int(at)

    def frames(self, features: pd.DataFrame) -> Floats:
        """Returns a few rows' predictions at every round: an array [round, (class,) row]."""
        return np.array(list(self.model.stages(features)))

    def score_changes(self, features: pd.DataFrame, class_index: int) -> Floats:
        """Returns what each round adds to a class's raw score, as an array [round, row]."""
        staged = self.model.trees.stages(*self.model.inputs(features))
        scores = np.array(
            [np.atleast_2d(each)[self.score_index(class_index)].copy() for each in staged]
        )
        return np.diff(scores, axis=0, prepend=scores[:1]) * self.model.link.scale

    def tree(self, at: int, class_index: int) -> Tree:
        """Returns the tree that round `at`, from 1, grew for a class."""
        trees = self.model.trees
        return trees[(at - 1) * len(trees) // self.rounds + self.score_index(class_index)]

    def score_index(self, class_index: int) -> int:
        """Returns which of a round's trees belongs to a class. Two classes share one."""
        return class_index if len(self.task.classes) > 2 else 0

    def shown_class(self, class_index: int | None) -> int:
        """Returns the class whose trees are shown: the one asked for, or else the first.

        Two classes share one tree in each round, which scores the second.
        """
        count = len(self.task.classes)
        if count == 2:
            return 1
        return class_index if class_index is not None and class_index < count else 0

    def sample(self, most: int) -> Ints:
        """Picks at most `most` rows to draw: the worst-fitted, known outliers, random others."""
        data = self.dataset
        if len(data) <= most:
            return np.arange(len(data))
        order = np.random.default_rng(SAMPLE_STREAM).permutation(len(data))
        misfit = abs(np.subtract(*self.task.drawn(data.target, self.model.predict(data.features))))
        worst = np.argsort(-misfit)[: max(1, int(most * WORST_SHARE))]
        outliers = order[data.is_outlier[order]][: most // 2]
        return np.sort(pd.unique(np.concatenate([worst, outliers, order[:most]]))[:most])


def check_suited(data: Dataset, settings: Settings) -> None:
    """Raises InputError if the loss cannot take some label, held-out ones included."""
    rows = pd.Series(0, range(len(data)) if data.lines is None else data.lines)
    noun, placed = "row" if data.lines is None else "line", data.is_outlier & data.is_train
    # An added point has no clean label. The table's labels come first, as no undo mends those.
    settings.check_suited(np.where(placed, np.inf, data.clean_target), rows, noun)
    mend = "They were spoiled or placed on purpose: undo that, change the kind of outlier"
    settings.check_suited(data.target, rows, noun, mend)


def held_out_scores(replay: Replay) -> list[dict[str, float]]:
    """Returns the task's held-out metrics at each round, or [] without held-out rows."""
    return replay._scores_by_round.held_out
