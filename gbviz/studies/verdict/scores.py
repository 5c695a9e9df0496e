"""From each fold's residuals to scores with intervals, and to a winner if there is one."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from gbviz.arrays import Floats, Ints
from gbviz.studies.folds import Fold
from gbviz.studies.stopping import best_round
from gbviz.studies.verdict.aims import Candidate, Yardstick
from gbviz.studies.verdict.confusion import confusion_of, recalls, sure_error
from gbviz.studies.verdict.trials import Trial, Trials, mean_curves, predictions_of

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

    sizes: Floats  # each fold's test rows
    overlap: float
    degrees: int

    @classmethod
    def of(cls, folds: Sequence[Fold], units: int) -> "Resampling":
        sizes = np.array([len(fold.test) for fold in folds], dtype=float)
        overlap = sizes.sum() / sum(len(fold.train) for fold in folds)
        # Dealing a few groups many times over does not make more of them.
        return cls(sizes, float(overlap), min(len(folds), units) - 1)

    def estimate(self, per_fold: Floats, comparisons: int = 1) -> Estimate:
        """With several `comparisons`, their intervals hold all at once (Bonferroni)."""
        from scipy.special import stdtrit  # slow to load

        folds = len(per_fold)
        mean = float(np.average(per_fold, weights=self.sizes))
        variance = np.average((per_fold - mean) ** 2, weights=self.sizes) * folds / (folds - 1)
        t = stdtrit(self.degrees, 1 - (1 - CONFIDENCE) / (2 * comparisons))
        margin = float(t * np.sqrt(variance * (1 / folds + self.overlap)))
        return Estimate(mean, mean - margin, mean + margin)


@dataclass(frozen=True, eq=False)
class Choice:
    """The row of the scores to follow, beside the usual loss's on all rows."""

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
    trials: Trials, scored: Ints, yardstick: Yardstick, resampling: Resampling
) -> pd.DataFrame:
    """A row for each candidate, the least MAE or error rate first. `scored` holds the test rows."""
    baseline, rivals, rows = trials[yardstick.baseline], max(len(trials) - 1, 1), []
    errors = {each: _pooled(own, scored, yardstick) for each, own in trials.items()}
    for candidate, own in trials.items():
        pair = [errors[candidate], errors[yardstick.baseline]]
        ratio = _log_ratios(*np.maximum(pair, yardstick.least(len(scored))))
        by_fold = resampling.estimate(_log_ratios(_errors(own), _errors(baseline)), rivals)
        gain = 1 - np.exp(ratio + (by_fold.high - by_fold.value) * np.array([0, 1, -1]))
        rounds = best_round(mean_curves(own, yardstick)[yardstick.stops_by].to_numpy(), ROUND_SLACK)
        row = candidate._asdict() | {"error": errors[candidate]} | _columns("gain", Estimate(*gain))
        if yardstick.task.classes:
            rows.append(row | _class_scores(own, scored, yardstick) | {"rounds": rounds})
            continue
        mae = _in_units(_maes(own), resampling)
        rmse, r2 = _squared_scores(own, yardstick.y[scored], resampling)
        difference = _in_units(_maes(own) - _maes(baseline), resampling, rivals)
        deltas = [trial.deltas.take(rounds - 1, mode="clip") for trial in own]
        row |= _columns("mae", mae._replace(low=max(mae.low, 0.0))) | _columns("rmse", rmse)
        row |= _columns("r2", r2) | _columns("difference", difference)
        rows.append(row | {"rounds": rounds, "delta": float(np.median(deltas))})
    if yardstick.task.classes:
        return pd.DataFrame(rows).sort_values("error", kind="stable", ignore_index=True)
    scores = pd.DataFrame(rows).assign(**_totals(trials, scored, yardstick))
    return scores.sort_values("mae", kind="stable", ignore_index=True)


def choose(scores: pd.DataFrame, yardstick: Yardstick) -> Choice:
    """A rival replaces the usual loss if it is clearly or far ahead, or alone keeps the total."""
    ranked = scores.sort_values("error", kind="stable")
    is_baseline = (ranked["loss"] == yardstick.task.baseline) & ~ranked["without_suspects"]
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


def peers_of(best: Candidate, trials: Trials, resampling: Resampling) -> list[Candidate]:
    """The rivals of the usual loss, which comes first, that cannot be told from the best."""
    gaps = {each: _log_ratios(_errors(own), _errors(trials[best])) for each, own in trials.items()}
    rivals = [each for each in list(trials)[1:] if each != best]
    return [each for each in rivals if resampling.estimate(gaps[each], len(rivals)).low <= 0]


def _maes(trials: Sequence[Trial]) -> Floats:
    return np.array([np.abs(trial.residuals).mean() for trial in trials])


def _errors(trials: Sequence[Trial]) -> Floats:
    return np.array([trial.error for trial in trials])


def _pooled(trials: Sequence[Trial], scored: Ints, yardstick: Yardstick) -> float:
    return float(yardstick.error(scored, predictions_of(trials)))


def _class_scores(trials: Sequence[Trial], scored: Ints, yardstick: Yardstick) -> dict[str, float]:
    predicted = predictions_of(trials)
    return yardstick.task.measures(yardstick.y[scored], predicted) | {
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
    trials: Sequence[Trial], observed: Floats, resampling: Resampling
) -> tuple[Estimate, Estimate]:
    """RMSE and R², both from the mean squared error. A small fold's own R² is too unsteady."""
    unit = float(np.ptp(observed)) or 1.0
    per_fold = np.array([np.mean((trial.residuals / unit) ** 2) for trial in trials])
    mse = np.maximum(resampling.estimate(per_fold), 0)
    r2, high, low = 1 - mse / (np.var((observed - observed[0]) / unit) or np.nan)
    return Estimate(*(unit * np.sqrt(mse))), Estimate(r2, low, high)


def _totals(trials: Trials, scored: Ints, yardstick: Yardstick) -> dict[str, Any]:
    """Predicted total over observed total, less 1, and whether chance explains that."""
    counted = yardstick.summed[scored] | ~yardstick.summed[scored].any()
    observed, unit = yardstick.y[scored][counted], float(np.ptp(yardstick.y))
    misses = np.array([np.concatenate([t.residuals for t in own]) for own in trials.values()])
    misses = misses[:, counted] / unit
    # The least scatter is the rows' own, and a poor model must not be excused by its larger one.
    chance = TOTAL_SLACK * misses.std(axis=1).min() / np.sqrt(len(np.unique(scored[counted])))
    # Where the signs largely cancel, a share of the total means nothing.
    mean = observed.mean() if abs(observed.mean()) > np.abs(observed).mean() / 2 else np.nan
    short = misses.mean(axis=1)
    return {"total_bias": -short * unit / mean, "keeps_total": np.abs(short) <= chance + 1e-9}


def _columns(name: str, estimate: Estimate) -> dict[str, float]:
    return {name: estimate.value, f"{name}_low": estimate.low, f"{name}_high": estimate.high}
