"""From each fold's residuals to scores with intervals, and to a winner if there is one."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from gbviz.arrays import Floats, Ints
from gbviz.core import weights
from gbviz.core.links import Odds, of_each_class
from gbviz.core.losses import LogLoss
from gbviz.models.settings import Settings
from gbviz.studies.stopping import best_round
from gbviz.studies.verdict.aims import YOURS, Candidate, Yardstick
from gbviz.studies.verdict.trials import Field, Trial, Trials, delta_at, mean_curves, predictions_of

CONFIDENCE = 0.95
SMALLEST_GAIN = 0.01  # of the usual loss's error; less is no reason to change the loss
WORTH_A_BET = 0.03  # likewise, where chance could explain it
LOOKS_FLIPPED = 1 / 8  # the error rate where the model is surest
SUREST = 1 / 3  # of the rows
TOTAL_SLACK = 1.96  # standard errors
ROUND_SLACK = 0.002  # of the least error; where the curve is flat, fewer rounds do as well


class Estimate(NamedTuple):
    value: float
    low: float
    high: float


@dataclass(frozen=True, eq=False)
class Choice:
    """The row of the scores to follow, beside the baseline's."""

    row: "pd.Series[Any]"
    baseline: "pd.Series[Any]"
    is_clear: bool  # or it is only the better bet
    keeps_total: bool = True  # as far as that is asked
    looks_flipped: bool = False

    @property
    def candidate(self) -> Candidate:
        return candidate_of(self.row)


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
        scores, by = pd.DataFrame(map(self._row, self.trials)), "error"
        if not self.yardstick.task.classes:
            scores, by = scores.assign(**_totals(self.trials, self.yardstick)), "mae"
        return scores.sort_values(by, kind="stable", ignore_index=True)

    @cached_property
    def choice(self) -> Choice:
        return choose(self.scores, self.yardstick)

    @property
    def advised(self) -> Settings:
        settings, row = self.field.settings, self.choice.row
        loss = settings.loss if self.choice.candidate == YOURS else row["loss"]
        return replace(settings, loss=loss, n_estimators=int(row["rounds"]))

    def estimate(self, per_fold: Floats, comparisons: int = 1) -> Estimate:
        """The corrected resampled t interval (Nadeau and Bengio, 2003), with Bonferroni's rule.

        Folds share training rows, so their scores are not independent. The variance of their mean
        is taken as s²·(1/folds + test rows/training rows), which no repeats bring to zero.
        """
        from scipy.special import stdtrit  # slow to load

        count, folds = len(per_fold), self.field.folds[: len(per_fold)]
        unit = float(np.abs(per_fold).max()) or 1.0  # or squares could overflow
        overlap = sum(len(fold.test) for fold in folds) / sum(len(fold.train) for fold in folds)
        mean = weights.mean(per_fold, sizes := self.yardstick.sizes(folds))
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
        yardstick, own, rivals = (
            self.yardstick,
            self.trials[candidate],
            max(len(self.trials) - 1, 1),
        )
        usual, (rows, predicted) = self.trials[yardstick.baseline][: len(own)], predictions_of(own)
        ratio, gap = _log_ratios(self._error(own), self._error(usual)), self.gap(own, usual, rivals)
        gain = Estimate(*(1 - np.exp(ratio + (gap.high - gap.value) * np.array([0, 1, -1]))))
        rounds = best_round(mean_curves(own, yardstick)[yardstick.stops_by].to_numpy(), ROUND_SLACK)
        rounds = rounds if self.field.max_rounds else self.field.settings.n_estimators
        y, weight, error = (
            yardstick.y[rows],
            yardstick.weights(rows),
            yardstick.error(rows, predicted),
        )
        row = candidate._asdict() | {"error": float(error)} | _columns("gain", gain)
        ends = {"rounds": rounds, "folds": len(own)}
        if classes := len(yardstick.task.classes):
            losses = LogLoss().value(*Odds(classes).for_loss(y, predicted))
            row |= {"accuracy": 1 - float(error), "log_loss": weights.mean(losses, weight)}
            row["balanced_accuracy"] = recalls(confusion_of(yardstick, rows, predicted)).mean()
            return row | {"sure_error": _sure_error(yardstick, rows, predicted)} | ends
        # R² comes from the mean squared error, since a small fold's own is too unsteady.
        maes, unit = self._means(own), float(np.ptp(y)) or 1.0
        mse = np.maximum(self.estimate(self._means(own, unit, 2)), 0)
        r2, high, low = 1 - mse / (weights.deviation((y - y[0]) / unit, weight) ** 2 or np.nan)
        row |= _columns("mae", np.maximum(self.estimate(maes), 0))
        row |= _columns("rmse", unit * np.sqrt(mse)) | _columns("r2", (r2, low, high))
        row |= _columns("difference", self.estimate(maes - self._means(usual), rivals))
        return row | ends | {"delta": delta_at(own, rounds)}

    def _means(self, trials: Sequence[Trial], unit: float = 1, power: int = 1) -> Floats:
        """Each fold's mean of a power of the misses' size."""
        y, weigh = self.yardstick.y, self.yardstick.weights
        sizes = ((np.abs(y[t.fold.test] - t.predicted) / unit, t.fold.test) for t in trials)
        return np.array([weights.mean(size**power, weigh(rows)) for size, rows in sizes])


def choose(scores: pd.DataFrame, yardstick: Yardstick) -> Choice:
    """A rival replaces the usual loss if it is clearly or far ahead, or alone keeps the total."""
    ranked = scores.sort_values("error", kind="stable")
    is_baseline = (ranked["loss"] == yardstick.baseline.loss) & ~ranked["without_suspects"]
    baseline, rivals = ranked[is_baseline].iloc[0], ranked[~is_baseline]
    if yardstick.aim == "mean" and yardstick.counted.all():
        # Leaving real rows out loses their part of the total, even where chance would hide that.
        rivals = rivals[~rivals["without_suspects"]]
    is_clear = (rivals["gain_low"] > 0) & (rivals["gain"] > SMALLEST_GAIN)
    is_bet = is_clear | (rivals["gain"] > WORTH_A_BET)
    looks_flipped = bool(baseline.get("sure_error", 0) > LOOKS_FLIPPED)
    if yardstick.task.classes:
        # Flips among the held-out labels hide most of what the robust loss gains, and a few rows
        # move an error rate by 3%. So the bet goes by the labels, unless the scores rule it out.
        is_resistant = (rivals["loss"] == yardstick.task.resistant) & (rivals["gain_high"] >= 0)
        is_bet = is_clear | (is_resistant & looks_flipped)
    if yardstick.aim == "mean":
        sound = rivals[rivals["keeps_total"]]
        if not baseline["keeps_total"]:
            if len(sound):
                return Choice(sound.iloc[0], baseline, is_clear=True)
            offered = pd.concat([ranked[is_baseline], rivals])
            closest = offered.sort_values("total_bias", key=abs, kind="stable").iloc[0]
            return Choice(closest, baseline, is_clear=False, keeps_total=False)
        # A rival must gain more in error than it loses of the total.
        lost = (rivals["total_bias"].abs() - abs(baseline["total_bias"])).fillna(0).clip(lower=0)
        is_bet = rivals["keeps_total"] & (rivals["gain"] > lost)
    for ahead, are_clear in ((rivals[is_bet & is_clear], True), (rivals[is_bet], False)):
        if len(ahead):
            return Choice(ahead.iloc[0], baseline, are_clear, looks_flipped=looks_flipped)
    worse = (rivals["gain_high"] < 0) & (rivals["gain"] < -SMALLEST_GAIN)
    return Choice(baseline, baseline, bool(worse.all()), looks_flipped=looks_flipped)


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
    unit, shorts, chances = float(np.ptp(yardstick.y)), [], []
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
