"""From each fold's residuals to scores with intervals, and to a winner if there is one."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from gbviz.arrays import Floats
from gbviz.core import weights
from gbviz.core.links import Odds
from gbviz.core.losses import LogLoss
from gbviz.studies.folds import Fold
from gbviz.studies.stopping import best_round
from gbviz.studies.verdict.aims import Candidate, Yardstick
from gbviz.studies.verdict.confusion import confusion_of, recalls, sure_error
from gbviz.studies.verdict.trials import Trial, Trials, delta_at, mean_curves, predictions_of

CONFIDENCE = 0.95
SMALLEST_GAIN = 0.01  # of the usual loss's error; less is no reason to change the loss
WORTH_A_BET = 0.03  # likewise, where chance could explain it
LOOKS_FLIPPED = 1 / 8  # the error rate where the model is surest
TOTAL_SLACK = 1.96  # standard errors
ROUND_SLACK = 0.002  # of the least error; where the curve is flat, fewer rounds do as well


class Estimate(NamedTuple):
    value: float
    low: float
    high: float


@dataclass(frozen=True, eq=False)
class Resampling:
    """The corrected resampled t interval (Nadeau and Bengio, 2003).

    Folds share training rows, so their scores are not independent. The variance of their mean
    is taken as s²·(1/folds + test rows/training rows), which no number of repeats brings to zero.
    """

    sizes: Floats  # the weight of each fold's test rows
    overlap: float
    units: int

    @classmethod
    def of(cls, folds: Sequence[Fold], units: int, sizes: Floats) -> "Resampling":
        overlap = sum(len(fold.test) for fold in folds) / sum(len(fold.train) for fold in folds)
        return cls(sizes, overlap, units)

    def estimate(self, per_fold: Floats, comparisons: int = 1) -> Estimate:
        """With several `comparisons`, their intervals hold all at once (Bonferroni)."""
        from scipy.special import stdtrit  # slow to load

        folds, sizes = len(per_fold), self.sizes[: len(per_fold)]
        mean = float(np.average(per_fold, weights=sizes))
        variance = np.average((per_fold - mean) ** 2, weights=sizes) * folds / (folds - 1)
        # Dealing a few groups many times over does not make more of them.
        t = stdtrit(min(folds, self.units) - 1, 1 - (1 - CONFIDENCE) / (2 * comparisons))
        margin = float(t * np.sqrt(variance * (1 / folds + self.overlap)))
        return Estimate(mean, mean - margin, mean + margin)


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


def score_table(
    trials: Trials, yardstick: Yardstick, resampling: Resampling, rounds: int | None = None
) -> pd.DataFrame:
    """A row for each candidate, the least MAE or error rate first. It picks unknown `rounds`."""
    rivals, rows = max(len(trials) - 1, 1), []
    for candidate, own in trials.items():
        baseline, scored = trials[yardstick.baseline][: len(own)], predictions_of(own)[0]
        pair = [float(yardstick.error(*predictions_of(each))) for each in (own, baseline)]
        ratio = _log_ratios(*np.maximum(pair, yardstick.least(len(scored))))
        by_fold = gap(own, baseline, yardstick, resampling, rivals)
        gain = 1 - np.exp(ratio + (by_fold.high - by_fold.value) * np.array([0, 1, -1]))
        curve = mean_curves(own, yardstick)[yardstick.stops_by].to_numpy()
        ends = {"rounds": rounds or best_round(curve, ROUND_SLACK), "folds": len(own)}
        row = candidate._asdict() | {"error": pair[0]} | _columns("gain", Estimate(*gain))
        if yardstick.task.classes:
            rows.append(row | _class_scores(own, yardstick) | ends)
            continue
        maes, usual = (_means(each, yardstick) for each in (own, baseline))
        mae, (rmse, r2) = _in_units(maes, resampling), _squared_scores(own, yardstick, resampling)
        row |= _columns("mae", mae._replace(low=max(mae.low, 0.0))) | _columns("rmse", rmse)
        row |= _columns("r2", r2) | _columns(
            "difference", _in_units(maes - usual, resampling, rivals)
        )
        rows.append(row | ends | {"delta": delta_at(own, ends["rounds"])})
    if yardstick.task.classes:
        return pd.DataFrame(rows).sort_values("error", kind="stable", ignore_index=True)
    scores = pd.DataFrame(rows).assign(**_totals(trials, yardstick))
    return scores.sort_values("mae", kind="stable", ignore_index=True)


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


def gap(
    own: Sequence[Trial], other: Sequence[Trial], yardstick: Yardstick, resampling: Resampling,
    comparisons: int = 1,
) -> Estimate:  # fmt: skip
    """The logarithm of one's error over the other's, on the folds that both have."""

    def error(trial: Trial) -> float:
        rows = trial.fold.test
        return max(float(yardstick.error(rows, trial.predicted)), yardstick.least(len(rows)))

    errors = np.array([list(map(error, pair)) for pair in zip(own, other, strict=False)])
    return resampling.estimate(_log_ratios(*errors.T), comparisons)


def peers_of(
    best: Candidate, trials: Trials, yardstick: Yardstick, resampling: Resampling
) -> list[Candidate]:
    """The other rivals of the baseline that have not clearly lost to the best."""
    rivals = [each for each in trials if each not in (best, yardstick.baseline)]
    gaps = (gap(trials[each], trials[best], yardstick, resampling, len(rivals)) for each in rivals)
    return [each for each, own in zip(rivals, gaps, strict=True) if own.low <= 0]


def is_open(scores: pd.DataFrame, choice: Choice) -> bool:
    """Whether an interval of half the width would make a winner where there is none."""
    margin = (scores["gain"] - scores["gain_low"]) / 2
    return not choice.is_clear and bool((scores["gain"] > margin.clip(SMALLEST_GAIN)).any())


def _means(
    trials: Sequence[Trial], yardstick: Yardstick, unit: float = 1, power: int = 1
) -> Floats:
    """Each fold's mean of a power of the misses' size."""
    tests = [trial.fold.test for trial in trials]
    sizes = (np.abs(yardstick.y[trial.fold.test] - trial.predicted) / unit for trial in trials)
    pairs = zip(sizes, map(yardstick.weights, tests), strict=True)
    return np.array([np.average(size**power, weights=weight) for size, weight in pairs])


def _class_scores(trials: Sequence[Trial], yardstick: Yardstick) -> dict[str, float]:
    (scored, predicted), link = predictions_of(trials), Odds(len(yardstick.task.classes))
    losses = LogLoss().value(*link.for_loss(yardstick.y[scored], predicted))
    return {
        "accuracy": 1 - float(yardstick.error(scored, predicted)),
        "log_loss": np.average(losses, weights=yardstick.weights(scored)),
        "balanced_accuracy": recalls(confusion_of(yardstick, scored, predicted)).mean(),
        "sure_error": sure_error(yardstick, scored, predicted),
    }


def _log_ratios(errors: Any, others: Any) -> Floats:
    """Bad labels hurt some folds far more than others, so ratios vary less than differences."""
    least = 1e-3 * max(np.median(errors), np.median(others)) or 1e-300  # a fold may have no error
    return np.asarray(np.log(np.maximum(errors, least)) - np.log(np.maximum(others, least)))


def _in_units(per_fold: Floats, resampling: Resampling, comparisons: int = 1) -> Estimate:
    unit = float(np.abs(per_fold).max()) or 1.0  # or squares could overflow
    return Estimate(*(unit * end for end in resampling.estimate(per_fold / unit, comparisons)))


def _squared_scores(
    trials: Sequence[Trial], yardstick: Yardstick, resampling: Resampling
) -> tuple[Estimate, Estimate]:
    """RMSE and R², both from the mean squared error. A small fold's own R² is too unsteady."""
    scored = predictions_of(trials)[0]
    unit = float(np.ptp(observed := yardstick.y[scored])) or 1.0
    mse = np.maximum(resampling.estimate(_means(trials, yardstick, unit, 2)), 0)
    deviation = weights.deviation((observed - observed[0]) / unit, yardstick.weights(scored))
    r2, high, low = 1 - mse / (deviation**2 or np.nan)
    return Estimate(*(unit * np.sqrt(mse))), Estimate(r2, low, high)


def _totals(trials: Trials, yardstick: Yardstick) -> dict[str, Any]:
    """Predicted total over observed total, less 1, and whether chance explains that."""
    unit, shorts, chances = float(np.ptp(yardstick.y)), [], []
    for scored, predicted in map(predictions_of, trials.values()):
        counted = yardstick.summed[scored] | ~yardstick.summed[scored].any()
        observed, weight = yardstick.y[scored[counted]], yardstick.weights(scored[counted])
        misses, once = (
            (observed - predicted[counted]) / unit,
            yardstick.weights(np.unique(scored[counted])),
        )
        shorts.append(weights.mean(misses, weight))
        chances.append(weights.deviation(misses, weight) * np.linalg.norm(once) / once.sum())
    # Where the signs largely cancel, a share of the total means nothing.
    mean, size = (weights.mean(each, weight) for each in (observed, np.abs(observed)))
    bias = -np.array(shorts) * unit / (mean if abs(mean) > size / 2 else np.nan)
    # The least scatter is the rows' own, and a poor model must not be excused by its larger one.
    return {"total_bias": bias, "keeps_total": np.abs(shorts) <= TOTAL_SLACK * min(chances) + 1e-9}


def _columns(name: str, estimate: Estimate) -> dict[str, float]:
    return {name: estimate.value, f"{name}_low": estimate.low, f"{name}_high": estimate.high}
