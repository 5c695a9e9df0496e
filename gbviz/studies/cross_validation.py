"""Cross-validation with early stopping. The verdict and the search for suspects both rest on it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from gbviz.arrays import Floats, Ints, Mask
from gbviz.models.examples import Examples
from gbviz.models.fitting import Fit
from gbviz.models.model import Model
from gbviz.models.settings import Settings
from gbviz.studies.folds import Fold
from gbviz.studies.metrics import Metric
from gbviz.studies.progress import Study
from gbviz.studies.stopping import FIRST_LOOK, best_round, still_falling


@dataclass(frozen=True, eq=False)
class FoldedTable:
    """An encoded table with its folds. All fits to it share each fold's bins."""

    examples: Examples
    folds: Sequence[Fold]
    trained_on: Mask  # the other rows are only predicted

    @cached_property
    def training_sets(self) -> list[Examples]:
        """Each fold's training rows, without those that are only predicted."""
        return [self.examples.take(fold.train[self.trained_on[fold.train]]) for fold in self.folds]


@dataclass(frozen=True, eq=False)
class FoldResult:
    """One fold's fit: its predictions for the held-out rows, and its errors at each round."""

    fold: Fold
    predicted: Floats  # for the fold's test rows
    totals: Floats  # each metric's total over those rows, as an array [metric, round]
    rounds: int  # behind `predicted`
    model: Model | None = None  # it may have more rounds


def cross_validate(
    table: FoldedTable,
    settings: Settings,
    metrics: Sequence[Metric] = (),
    max_rounds: int | None = None,
    log_target: bool = False,
) -> Study[list[FoldResult]]:
    """Fits each fold, and predicts its held-out rows.

    Without `max_rounds`, each fit has the settings' rounds. With it, the fits double their rounds
    until the first metric levels off. Each fold is then predicted at the round that is best on
    the other folds, so that no row chooses the round at which it is scored.
    """
    training_sets = table.training_sets
    fits = [
        Fit(settings, each.labelled(np.log(each.y)) if log_target else each)
        for each in training_sets
    ]
    limit = max_rounds or settings.n_estimators
    done, rounds = 0, min(FIRST_LOOK, limit) if max_rounds else limit
    while rounds > done:
        models, totals = [], []
        for at, (fit, fold) in enumerate(zip(fits, table.folds, strict=True)):
            yield (done + (rounds - done) * at / len(fits)) / limit
            models.append(fit.model(rounds))
            totals.append(_totals(models[-1], table.examples, fold.test, metrics, log_target))
        done = rounds
        if max_rounds and still_falling(metrics[0].from_mean(np.sum(totals, axis=0)[0])):
            rounds = min(2 * rounds, limit)

    results = []
    for at, (model, fold) in enumerate(zip(models, table.folds, strict=True)):
        yield done / limit
        others = np.delete(totals, at, axis=0).sum(axis=0)
        stop = best_round(others[0]) if max_rounds else model.rounds
        predicted = model.predict(table.examples.take(fold.test), stop)
        predicted = np.exp(predicted) if log_target else predicted
        results.append(FoldResult(fold, predicted, totals[at], stop, model))
    return results


def _totals(
    model: Model, examples: Examples, rows: Ints, metrics: Sequence[Metric], log_target: bool
) -> Floats:
    """Each metric's total over these rows, at round 0, 1, 2…"""
    rows = rows[sum((metric.weight[rows] for metric in metrics), np.zeros(len(rows))) > 0]
    if not len(rows):
        return np.zeros((len(metrics), model.rounds + 1))
    by_round = np.array(list(model.stages(examples.take(rows))))
    by_round = np.exp(by_round) if log_target else by_round
    return np.array([metric.total(rows, by_round) for metric in metrics])


def held_out(results: Sequence[FoldResult]) -> tuple[Ints, Floats]:
    """The rows that were held out, and what was predicted for them."""
    rows = np.hstack([result.fold.test for result in results])
    return rows, np.hstack([result.predicted for result in results])


def error_curves(results: Sequence[FoldResult], metrics: Sequence[Metric]) -> list[Floats]:
    """Each metric's held-out error by round. A fit that ended sooner keeps its last value."""
    rounds = np.arange(max(result.totals.shape[1] for result in results))
    totals = np.sum([result.totals.take(rounds, 1, mode="clip") for result in results], axis=0)
    rows = held_out(results)[0]
    return [
        metric.from_mean(total / (metric.weight[rows].sum() or 1))
        for metric, total in zip(metrics, totals, strict=True)
    ]
