"""Fitting one loss on every fold."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from statistics import median_high

import numpy as np
import pandas as pd

from gbviz.arrays import Floats
from gbviz.models.fitting import fit
from gbviz.models.settings import Settings
from gbviz.studies.folds import Fold
from gbviz.studies.progress import Study
from gbviz.studies.stopping import FIRST_LOOK, best_round, rounds_needed, staged_residuals


@dataclass(frozen=True, eq=False)
class Trial:
    """One loss on one fold."""

    stopped_at: tuple[int, ...]  # for each turn
    residuals: Floats  # of the fold's test rows, each at its turn's round
    curve: Floats  # the test rows' MAE at round 0, 1, 2…
    deltas: Floats  # the δ that made round 1, 2…; NaN if the loss has none
    warnings: tuple[str, ...]


def run_trials(
    X: pd.DataFrame, y: Floats, folds: Sequence[Fold], settings: Settings, max_rounds: int
) -> Study[list[Trial]]:
    trials: list[Trial] = []
    needs: list[int] = []
    for fold in folds:
        # A fit that proves too short starts again, so guess its length from the folds before.
        needed, rounds = median_high(needs or [min(FIRST_LOOK, max_rounds)]), 0
        while needed > rounds:
            yield len(trials) / len(folds)
            rounds = needed
            trial, needed = _run(X, y, fold, replace(settings, n_estimators=rounds), max_rounds)
        trials.append(trial)
        needs.append(needed)
    return trials


def mean_curve(trials: Sequence[Trial]) -> Floats:
    """The MAE by round, as far as half of the fits went. One that levelled off sooner stays put."""
    length = median_high(len(trial.curve) for trial in trials)
    curves = [trial.curve.take(np.arange(length), mode="clip") for trial in trials]
    sizes = [len(trial.residuals) for trial in trials]
    return np.asarray(np.average(curves, axis=0, weights=sizes))


def _run(
    X: pd.DataFrame, y: Floats, fold: Fold, settings: Settings, max_rounds: int
) -> tuple[Trial, int]:
    """The trial, and the rounds that it needs. It is valid only if it had that many."""
    model = fit(settings, X.iloc[fold.train], y[fold.train])
    held_out = np.unique(np.concatenate([fold.test, *(turn.stop for turn in fold.turns)]))
    residuals = staged_residuals(model, X.iloc[held_out], y[held_out])

    needs, stopped_at, scored = [], [], []
    for turn in fold.turns:
        errors = np.abs(residuals[:, held_out.searchsorted(turn.stop)]).mean(axis=1)
        needs.append(rounds_needed(errors, max_rounds))
        stopped_at.append(best_round(errors[: needs[-1] + 1]))
        scored.append(residuals[stopped_at[-1], held_out.searchsorted(turn.test)])

    trial = Trial(
        stopped_at=tuple(stopped_at),
        residuals=np.concatenate(scored),
        curve=np.abs(residuals[:, held_out.searchsorted(fold.test)]).mean(axis=1),
        deltas=np.array([model.delta(index) for index in range(model.rounds)], dtype=float),
        warnings=model.warnings,
    )
    return trial, max(needs)
