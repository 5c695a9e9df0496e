"""From each fold's residuals to scores with intervals."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from gbviz.arrays import Floats, Ints
from gbviz.core import weights
from gbviz.core.links import Odds, of_each_class
from gbviz.core.losses import LogLoss
from gbviz.studies.stopping import best_round
from gbviz.studies.verdict.aims import Candidate, Yardstick
from gbviz.studies.verdict.trials import Field, Trial, Trials, delta_at, mean_curves, predictions_of

CONFIDENCE = 0.95
SUREST = 1 / 3  # of the rows
TOTAL_SLACK = 1.96  # standard errors
ROUND_SLACK = 0.002  # of the least error; where the curve is flat, fewer rounds do as well


class Estimate(NamedTuple):
    value: float
    low: float
    high: float


def candidate_of(row: "pd.Series[Any]") -> Candidate:
    return Candidate(row["loss"], bool(row["without_suspects"]))


@dataclass(frozen=True, eq=False)
class Standing:
    """How the candidates stand after these trials."""

    trials: Trials
    yardstick: Yardstick
    field: Field

    @cached_property
    def scores(self) -> pd.DataFrame:
        """A row for each candidate, the least MAE or error rate first."""
        scores = pd.DataFrame(map(self._row, self.trials))
        if self.yardstick.task.classes:
            return scores.sort_values("error", kind="stable", ignore_index=True)
        scores = scores.assign(**_totals(self.trials, self.yardstick))
        return scores.sort_values("mae", kind="stable", ignore_index=True)

    def estimate(self, per_fold: Floats, comparisons: int = 1) -> Estimate:
        """The corrected resampled t interval (Nadeau and Bengio, 2003), with Bonferroni's rule.

        Folds share training rows, so their scores are not independent. The variance of their mean
        is taken as s²·(1/folds + test rows/training rows), which no repeats bring to zero.
        """
        from scipy.special import stdtrit  # slow to load

        count, folds = len(per_fold), self.field.folds[: len(per_fold)]
        unit = float(np.abs(per_fold).max()) or 1.0  # or squares could overflow
        overlap = sum(len(fold.test) for fold in folds) / sum(len(fold.train) for fold in folds)
        sizes = self.yardstick.sizes(folds)
        mean = weights.mean(per_fold, sizes)
        deviation = unit * weights.deviation(per_fold / unit, sizes)
        # Dealing a few groups many times over does not make more of them.
        t = stdtrit(min(count, self.field.units) - 1, 1 - (1 - CONFIDENCE) / (2 * comparisons))
        margin = float(t * deviation * np.sqrt((1 + count * overlap) / (count - 1)))
        return Estimate(mean, mean - margin, mean + margin)

    def gap(self, own: Sequence[Trial], other: Sequence[Trial], comparisons: int = 1) -> Estimate:
        """The logarithm of one's error over the other's, on the folds that both have."""
        pairs = [[self._error([t]) for t in pair] for pair in zip(own, other, strict=False)]
        return self.estimate(_log_ratios(*np.transpose(pairs)), comparisons)

    def peers(self, best: Candidate) -> list[Candidate]:
        """The other rivals of the baseline that have not clearly lost to the best."""
        rivals = {c: t for c, t in self.trials.items() if c not in (best, self.yardstick.baseline)}
        return [c for c in rivals if self.gap(rivals[c], self.trials[best], len(rivals)).low <= 0]

    def _error(self, trials: Sequence[Trial]) -> float:
        rows, predicted = predictions_of(trials)
        return max(float(self.yardstick.error(rows, predicted)), self.yardstick.least(len(rows)))

    def _row(self, candidate: Candidate) -> dict[str, Any]:
        own = self.trials[candidate]
        usual = self.trials[self.yardstick.baseline][: len(own)]
        rivals = max(len(self.trials) - 1, 1)
        rows, predicted = predictions_of(own)
        row = candidate._asdict() | {"error": float(self.yardstick.error(rows, predicted))}
        row |= _columns("gain", self._gain(own, usual, rivals))
        extent = {"rounds": self._rounds(own), "folds": len(own)}
        if self.yardstick.task.classes:
            return row | _class_columns(self.yardstick, rows, predicted) | extent
        row |= self._amount_columns(own, rows)
        row |= _columns("difference", self.estimate(self._means(own) - self._means(usual), rivals))
        return row | extent | {"delta": delta_at(own, extent["rounds"])}

    def _gain(self, own: Sequence[Trial], usual: Sequence[Trial], comparisons: int) -> Estimate:
        """All rows together give the value, and the folds' scatter the interval around it."""
        ratio = _log_ratios(self._error(own), self._error(usual))
        gap = self.gap(own, usual, comparisons)
        return Estimate(*(1 - np.exp(ratio + (gap.high - gap.value) * np.array([0, 1, -1]))))

    def _rounds(self, trials: Sequence[Trial]) -> int:
        if not self.field.max_rounds:
            return self.field.settings.n_estimators
        curve = mean_curves(trials, self.yardstick)[self.yardstick.stops_by]
        return best_round(curve.to_numpy(), ROUND_SLACK)

    def _amount_columns(self, trials: Sequence[Trial], scored: Ints) -> dict[str, float]:
        y, weight = self.yardstick.y[scored], self.yardstick.weights(scored)
        unit = float(np.ptp(y)) or 1.0
        mae = np.maximum(self.estimate(self._means(trials)), 0)
        mse = np.maximum(self.estimate(self._means(trials, unit, 2)), 0)
        # R² comes from the mean squared error, since a small fold's own is too unsteady.
        r2, high, low = 1 - mse / (weights.deviation((y - y[0]) / unit, weight) ** 2 or np.nan)
        rmse = unit * np.sqrt(mse)
        return _columns("mae", mae) | _columns("rmse", rmse) | _columns("r2", (r2, low, high))

    def _means(self, trials: Sequence[Trial], unit: float = 1, power: int = 1) -> Floats:
        """Each fold's mean of a power of the misses' size."""
        y, weigh = self.yardstick.y, self.yardstick.weights
        sizes = ((np.abs(y[t.fold.test] - t.predicted) / unit, t.fold.test) for t in trials)
        return np.array([weights.mean(size**power, weigh(rows)) for size, rows in sizes])


def confusion_of(yardstick: Yardstick, scored: Ints, predicted: Floats) -> pd.DataFrame:
    """Rows by their label and their predicted class, as a mean over the repeats."""
    classes = pd.Index(yardstick.task.classes)
    counts = np.zeros((len(classes), len(classes)))
    cells = yardstick.y[scored].astype(int), of_each_class(predicted).argmax(axis=0)
    np.add.at(counts, cells, yardstick.weights(scored))
    counts *= len(np.unique(scored)) / len(scored)
    return pd.DataFrame(counts, classes.rename("observed"), classes.rename("predicted"))


def recalls(confusion: pd.DataFrame) -> "pd.Series[float]":
    """The share of each class's rows that is found. NaN if none was held out."""
    return pd.Series(np.diag(confusion), confusion.index) / confusion.sum(axis=1)


def _class_columns(yardstick: Yardstick, scored: Ints, predicted: Floats) -> dict[str, float]:
    link = Odds(len(yardstick.task.classes))
    losses = LogLoss().value(*link.for_loss(yardstick.y[scored], predicted))
    return {
        "accuracy": 1 - float(yardstick.error(scored, predicted)),
        "log_loss": weights.mean(losses, yardstick.weights(scored)),
        "balanced_accuracy": recalls(confusion_of(yardstick, scored, predicted)).mean(),
        "sure_error": _sure_error(yardstick, scored, predicted),
    }


def _sure_error(yardstick: Yardstick, scored: Ints, predicted: Floats) -> float:
    """The error rate where the model is surest. Hard cases are few there, and flips as common."""
    surest = np.argsort(-of_each_class(predicted).max(axis=0), kind="stable")
    surest = surest[: int(SUREST * len(surest))]
    return float(yardstick.error(scored[surest], predicted[..., surest]))


def _log_ratios(errors: Any, others: Any) -> Floats:
    """Bad labels hurt some folds far more than others, so ratios vary less than differences."""
    least = 1e-3 * max(np.median(errors), np.median(others)) or 1e-300  # a fold may have no error
    return np.asarray(np.log(np.maximum(errors, least)) - np.log(np.maximum(others, least)))


def _totals(trials: Trials, yardstick: Yardstick) -> dict[str, Any]:
    """Predicted total over observed total, less 1, and whether chance explains that."""
    unit = float(np.ptp(yardstick.y))
    shorts, chances = [], []
    for scored, predicted in map(predictions_of, trials.values()):
        counted = yardstick.summed[scored] | ~yardstick.summed[scored].any()
        observed, weight = yardstick.y[scored[counted]], yardstick.weights(scored[counted])
        misses = (observed - predicted[counted]) / unit
        once = yardstick.weights(np.unique(scored[counted]))
        shorts.append(weights.mean(misses, weight))
        chances.append(weights.deviation(misses, weight) * np.linalg.norm(once) / once.sum())
    # Where the signs largely cancel, a share of the total means nothing.
    mean, size = (weights.mean(each, weight) for each in (observed, np.abs(observed)))
    bias = -np.array(shorts) * unit / (mean if abs(mean) > size / 2 else np.nan)
    # The least scatter is the rows' own, and a poor model must not be excused by its larger one.
    return {"total_bias": bias, "keeps_total": np.abs(shorts) <= TOTAL_SLACK * min(chances) + 1e-9}


def _columns(name: str, estimate: Any) -> dict[str, float]:
    return dict(zip((name, f"{name}_low", f"{name}_high"), estimate, strict=True))
