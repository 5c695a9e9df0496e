"""From each fold's residuals to scores with intervals, and to a winner if there is one."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from gbviz.arrays import Floats
from gbviz.models.tasks import REGRESSION
from gbviz.studies.folds import Fold
from gbviz.studies.stopping import best_round
from gbviz.studies.verdict.trials import Trial, mean_curve

BASELINE = REGRESSION.baseline
CONFIDENCE = 0.95
SMALLEST_GAIN = 0.01  # of squared error's MAE; less is no reason to change the loss
ROUND_SLACK = 0.002  # of the least MAE; where the curve is flat, fewer rounds do as well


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


def score_table(
    trials: Mapping[str, Sequence[Trial]], observed: Floats, resampling: Resampling
) -> pd.DataFrame:
    """A row for each loss, the least MAE first. `observed` holds the folds' test targets."""
    rows = []
    for loss, own in trials.items():
        mae = _in_units(_maes(own), resampling)
        rmse, r2 = _squared_scores(own, observed, resampling)
        difference = _in_units(_maes(own) - _maes(trials[BASELINE]), resampling, len(trials) - 1)
        rounds = best_round(mean_curve(own), ROUND_SLACK)
        deltas = [trial.deltas.take(rounds - 1, mode="clip") for trial in own]
        rows.append(
            {
                "loss": loss,
                **_columns("mae", mae._replace(low=max(mae.low, 0.0))),
                **_columns("rmse", rmse),
                **_columns("r2", r2),
                **_columns("difference", difference),
                "rounds": rounds,
                "delta": float(np.median(deltas)),
                "total_bias": _total_bias(own, observed),
            }
        )
    return pd.DataFrame(rows).sort_values("mae", kind="stable", ignore_index=True)


def clear_winner(scores: pd.DataFrame) -> str | None:
    """The best robust loss that clearly beats squared error, or the latter if it beats them all."""
    is_baseline = scores["loss"] == BASELINE
    enough = SMALLEST_GAIN * scores["mae"][is_baseline].item()
    robust = scores[~is_baseline]
    better = robust[(robust["difference_high"] < 0) & (robust["difference"] < -enough)]
    if len(better):
        return str(better["loss"].iloc[0])
    worse = (robust["difference_low"] > 0) & (robust["difference"] > enough)
    return BASELINE if worse.all() else None


def peers_of(best: str, trials: Mapping[str, Sequence[Trial]], resampling: Resampling) -> list[str]:
    """The robust losses that cannot be told from the best."""
    gaps = {loss: _maes(trials[loss]) - _maes(trials[best]) for loss in trials}
    rivals = [loss for loss in trials if loss not in (best, BASELINE)]
    return [loss for loss in rivals if _in_units(gaps[loss], resampling, len(rivals)).low <= 0]


def _maes(trials: Sequence[Trial]) -> Floats:
    return np.array([trial.error for trial in trials])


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


def _total_bias(trials: Sequence[Trial], observed: Floats) -> float:
    """Predicted total over observed total, less 1. NaN where the signs largely cancel."""
    if abs(observed.sum()) <= np.abs(observed).sum() / 2:
        return np.nan
    return float(-sum(trial.residuals.sum() for trial in trials) / observed.sum())


def _columns(name: str, estimate: Estimate) -> dict[str, float]:
    return {name: estimate.value, f"{name}_low": estimate.low, f"{name}_high": estimate.high}
