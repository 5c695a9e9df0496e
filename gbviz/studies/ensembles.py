"""Bagging beside boosting, both from our own trees, and the error that each one removes."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from gbviz.arrays import Floats
from gbviz.core.bagging import bag
from gbviz.core.ensemble import Ensemble
from gbviz.core.tree import TreeGrower
from gbviz.data.arguments import check_whole, several
from gbviz.data.dataset import Dataset
from gbviz.errors import InputError
from gbviz.models.encoding import Features
from gbviz.models.examples import Examples
from gbviz.models.fitting import Fit
from gbviz.models.inputs import check_features, check_target
from gbviz.models.model import Model
from gbviz.models.settings import Settings
from gbviz.models.tasks import Task, task_for
from gbviz.studies.inputs import as_dataset
from gbviz.studies.progress import Study, finish
from gbviz.studies.wording import counted, number

METHODS = ("bagging", "boosting")
REDRAWS = 12  # fresh training sets. More would steady bias² and variance, but each is two fits.
ROUGH_REDRAWS, ROUGH_BAGGED = 2, 8  # fresh training sets, and the trees that are bagged on each
BAGGED_LEAF = 1  # bagging wants trees that overfit, since averaging is what cures that

# Given a seed: fresh features, their targets, and the targets without noise, which for
# classes are their true probabilities, as an array [row, class].
Draw: TypeAlias = Callable[[int], tuple[Any, Any, Any]]
Frames: TypeAlias = dict[str, tuple[Floats, Floats]]


@dataclass(frozen=True, eq=False)
class Pair:
    """A booster, and as many bagged trees on the same bins."""

    boosted: Model
    bagged: Ensemble

    @classmethod
    def fit(
        cls,
        settings: Settings,
        depth: int,
        features: Features,
        labels: Any,
        most_bagged: int | None = None,
    ) -> "Pair":
        """Fits a boosted model and bagged trees of the given depth to the same rows."""
        train = Examples.of(features, settings.task.check_target(labels, len(features)))
        boosted = Fit(settings, train).model()
        grower = TreeGrower(train.binned(settings)[1], depth, BAGGED_LEAF)
        rng = np.random.default_rng(settings.random_state)
        trees = bag(grower, boosted.link.target(train.y), rng)
        rounds = min(boosted.rounds, most_bagged or boosted.rounds)
        count = rounds * len(boosted.trees) // boosted.rounds  # a round has a tree for each class
        return cls(boosted, Ensemble.of(list(islice(trees, count)), 1.0))

    def frames(self, features: Features) -> Frames:
        """For each method, its members and the ensemble so far, as arrays [trees − 1, row].

        A boosted member is a correction, so it is centred on zero. More than two classes give
        arrays [trees − 1, class, row].
        """
        columns = self.boosted.inputs(features)[0]
        sums = np.array(list(self.boosted.stages(features)))
        leaves = [self.bagged[t].predict(columns) for t in range(len(self.bagged))]
        members = np.reshape(leaves, (-1, *sums.shape[1:]))
        if members.ndim == 3:
            # Each class's tree has its own splits, so the shares need not add up, and may all be 0.
            members = np.maximum(members, 1e-9)
            members /= members.sum(axis=1, keepdims=True)
        elif not self.boosted.settings.task.classes:  # a leaf's share of a class is a probability
            members = self.boosted.link.prediction(members)
        averages = (np.cumsum(members, axis=0).T / np.arange(1, len(members) + 1)).T
        return {"bagging": (members, averages), "boosting": (np.diff(sums, axis=0), sums[1:])}


@dataclass(frozen=True, eq=False)
class Ensembles:
    dataset: Dataset
    pair: Pair
    bagged_depth: int
    # A row for each method and number of trees: test_mse, and bias2, variance and noise if known.
    errors: pd.DataFrame
    is_rough: bool = False  # whether bias2 and variance are only a first estimate


def ensembles_study(
    dataset: Dataset,
    settings: Settings,
    bagged_depth: int,
    draw: Draw | None = None,
    is_rough: bool = False,
) -> Study[Ensembles]:
    """The split into bias², variance and noise holds for squared error, so that is the score.

    Of probabilities it is the Brier score.
    """
    if not dataset.is_test.any():
        raise InputError(f"This comparison holds rows out, and {len(dataset)} is too few.")
    settings = replace(settings, engine="gbviz", loss=settings.task.baseline, delta="auto")
    train, test = dataset.is_train, dataset.is_test
    pair = Pair.fit(settings, bagged_depth, dataset.features[train], dataset.labels[train])
    errors: dict[str, dict[str, Any]] = {
        method: {
            "method": method,
            "trees": np.arange(1, len(ensemble) + 1),
            "test_mse": _per_row(settings.task.residual(dataset.clean_target[test], ensemble) ** 2),
        }
        for method, (_, ensemble) in pair.frames(dataset.features[test]).items()
    }
    if draw is not None:
        for method, parts in (
            yield from _error_parts(settings, bagged_depth, draw, is_rough)
        ).items():
            errors[method] |= parts
    table = pd.concat(map(pd.DataFrame, errors.values()), ignore_index=True)
    return Ensembles(dataset, pair, bagged_depth, table, is_rough and draw is not None)


def _error_parts(
    settings: Settings, depth: int, draw: Draw, is_rough: bool
) -> Study[dict[str, dict[str, Any]]]:
    """Each method's bias², variance and noise, from fits to fresh training sets."""
    task = settings.task
    redraws, most_bagged = (ROUGH_REDRAWS, ROUGH_BAGGED) if is_rough else (REDRAWS, None)
    features, labels, given = _drawn(draw, 0)
    truth = _truth(given, len(features), task)
    noise = _per_row(task.residual(task.check_target(labels, len(features)), truth)[None] ** 2)
    sums: dict[str, Any] = dict.fromkeys(METHODS, 0.0)  # of the misses, and of their squares
    for redraw in range(1, redraws + 1):
        X, y, _ = _drawn(draw, redraw)
        fresh = Pair.fit(replace(settings, random_state=redraw), depth, X, y, most_bagged)
        for method, (_, ensemble) in fresh.frames(features).items():
            miss = ensemble - truth
            sums[method] += np.array([miss, miss**2])
        yield redraw / redraws
    parts = {}
    for method, (misses, squares) in sums.items():
        bias2 = _per_row(np.square(misses / redraws))
        variance = np.maximum(_per_row(squares) - redraws * bias2, 0) / (redraws - 1)
        # The mean of a few fits still varies, which would pass for bias.
        bias2 = np.maximum(bias2 - variance / redraws, 0)
        if len(variance) < settings.n_estimators:
            bias2, variance = _extrapolated(bias2, variance, settings.n_estimators)
        parts[method] = {"bias2": bias2, "variance": variance, "noise": noise[0]}
    return parts


def _extrapolated(bias2: Floats, variance: Floats, trees: int) -> tuple[Floats, Floats]:
    """Bagging's bias² and variance for 1 to so many trees, from those of the first few.

    The average of t trees has one tree's bias, and the variance ρσ² + (1 − ρ)σ²/t (Hastie,
    Tibshirani and Friedman, 2009, equation 15.1).
    """
    known = len(variance)
    independent = (variance[0] - variance[-1]) / (1 - 1 / known)
    later = variance[-1] - independent * (1 / known - 1 / np.arange(known + 1, trees + 1))
    return np.pad(bias2, (0, trees - known), mode="edge"), np.r_[variance, np.maximum(later, 0)]


def _per_row(squares: Floats) -> Floats:
    """For each number of trees, the mean over the rows of the sum over any classes."""
    return np.asarray(squares.reshape(len(squares), -1).sum(axis=1) / squares.shape[-1])


def _drawn(draw: Draw, seed: int) -> tuple[Features, Any, Any]:
    """Calls the user's data generator, and checks that it gives (X, y, y without noise)."""
    parts = several(draw(seed)) if callable(draw) else ()
    if len(parts) != 3:
        raise InputError("draw must be a function from a seed to (X, y, y_without_noise).")
    return check_features(parts[0]), parts[1], parts[2]


def _truth(given: Any, rows: int, task: Task) -> Floats:
    """In the shape of a prediction."""
    if not (count := len(task.classes)):
        return check_target(given, rows)
    table = np.asarray(given)
    if count == 2 and table.shape == (rows,):
        table = np.column_stack([table, table])
    is_table = table.shape == (rows, count) and table.dtype.kind in "biuf"
    if not (is_table and ((table >= 0) & (table <= 1)).all()):
        raise InputError(
            f"For classes, draw's third part holds their probabilities, in {count} columns."
        )
    return table.astype(float).T[1 if count == 2 else slice(None)]


def compare_ensembles(
    X: Any,
    y: Any,
    *,
    task: str = "auto",
    n_estimators: int = 100,
    learning_rate: float = 0.1,
    max_depth: int = 3,
    bagged_depth: int = 8,
    draw: Draw | None = None,
    random_state: int = 0,
) -> Ensembles:
    """Bagging against boosting, as trees are added, scored on 30% of the rows.

    `.errors` has `test_mse` for each `method` and number of `trees`. If the data comes from a
    generator, pass `draw(seed) -> (X, y, y_without_noise)` to add `bias2`, `variance` and `noise`.

    For classes, `test_mse` is the Brier score, and `y_without_noise` holds the true probabilities,
    laid out as by `predict_proba`. `task` is as in `outlier_sweep`.
    """
    dataset = as_dataset(X, y, task).split(random_state)
    own = task_for(dataset.classes)
    settings = Settings(
        task=own,
        loss=own.baseline,
        n_estimators=n_estimators,
        learning_rate=learning_rate,
        max_depth=max_depth,
        random_state=random_state,
    )
    check_whole("bagged_depth", bagged_depth, 1)
    return finish(ensembles_study(dataset, settings, bagged_depth, draw))


def ensembles_findings(errors: pd.DataFrame) -> list[str]:
    """For each number of trees, what the two methods have achieved so far."""
    methods = [errors[errors["method"] == method] for method in METHODS]

    def changes(rows: pd.DataFrame, column: str) -> list[str]:
        first, *later = map(number, rows[column].to_numpy())
        return [f"is {first}", *(f"has gone from {first} to {now}" for now in later)]

    if "bias2" in errors:
        sentence = "With {}, bagging's variance {}, and boosting's bias² {}."
        columns = "variance", "bias2"
    else:
        sentence = "With {}, bagging's held-out error {}, and boosting's {}."
        columns = "test_mse", "test_mse"
    both = zip(*map(changes, methods, columns), strict=True)
    return [sentence.format(counted(trees, "tree"), *each) for trees, each in enumerate(both, 1)]
