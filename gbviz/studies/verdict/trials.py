"""Fitting every candidate on every fold."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from statistics import median_high

import numpy as np
import pandas as pd

from gbviz.arrays import Floats
from gbviz.models.examples import Examples
from gbviz.models.fitting import Fit
from gbviz.models.model import Model
from gbviz.models.settings import Settings
from gbviz.studies.folds import Fold
from gbviz.studies.progress import Study
from gbviz.studies.stopping import FIRST_LOOK, best_round, rounds_needed
from gbviz.studies.verdict.aims import Candidate, Yardstick


@dataclass(frozen=True, eq=False)
class Trial:
    """One candidate on one fold."""

    needed: int  # rounds, for the error to level off
    stopped_at: tuple[int, ...]  # for each turn
    predicted: Floats  # for the fold's test rows, each at its turn's round
    residuals: Floats
    error: float  # by the yardstick, and no less than it can tell
    curves: Floats  # the yardstick's, on the test rows, at round 0, 1, 2…
    deltas: Floats  # the δ that made round 1, 2…; NaN if the loss has none
    warnings: tuple[str, ...]


Trials = dict[Candidate, list[Trial]]


def run_trials(
    examples: Examples,
    folds: Sequence[Fold],
    settings: Settings,
    yardstick: Yardstick,
    max_rounds: int,
) -> Study[Trials]:
    trials: Trials = {each: [] for each in yardstick.candidates(settings, folds)}
    for fold in folds:
        trains: dict[bool, Examples] = {}  # shared, so that they are binned once
        for candidate, own in trials.items():
            train = examples.take(candidate.rows(fold.train, yardstick.suspect))
            train = trains.setdefault(candidate.without_suspects, train)
            fit, rounds = Fit(replace(settings, loss=candidate.loss), train), 0
            # At least as long as the folds before needed, so that their curves can be averaged.
            needed = median_high([trial.needed for trial in own] or [min(FIRST_LOOK, max_rounds)])
            while needed > rounds:
                yield sum(map(len, trials.values())) / (len(folds) * len(trials))
                trial = _trial(fit.model(needed), examples, fold, yardstick, max_rounds)
                rounds, needed = needed, trial.needed
            own.append(trial)
    return trials


def predictions_of(trials: Sequence[Trial]) -> Floats:
    return np.hstack([trial.predicted for trial in trials])


def mean_curves(trials: Sequence[Trial], yardstick: Yardstick) -> pd.DataFrame:
    """By round, as far as half of the fits went. One that levelled off sooner stays put."""
    rounds = np.arange(median_high(trial.curves.shape[1] for trial in trials))
    other, error = np.stack([trial.curves.take(rounds, 1, mode="clip") for trial in trials], -1)
    sizes = [trial.predicted.shape[-1] for trial in trials]
    means = np.average(other, 1, sizes), yardstick.pooled(error, sizes)
    return pd.DataFrame(dict(zip(yardstick.curve_names, means, strict=True)))


def _trial(
    model: Model, examples: Examples, fold: Fold, yardstick: Yardstick, max_rounds: int
) -> Trial:
    """It is valid only if the model has the rounds that it needs."""
    held_out = np.unique(np.concatenate([fold.test, *(turn.stop for turn in fold.turns)]))
    stages = np.array(list(model.stages(examples.take(held_out))))

    needs, stopped_at, scored = [], [], []
    for turn in fold.turns:
        curve = yardstick.stopping(turn.stop, stages[..., held_out.searchsorted(turn.stop)], model)
        needs.append(rounds_needed(curve, max_rounds))
        stopped_at.append(best_round(curve[: needs[-1] + 1]))
        scored.append(stages[stopped_at[-1]][..., held_out.searchsorted(turn.test)])

    observed, predicted = examples.y[fold.test], np.hstack(scored)
    return Trial(
        needed=max(needs),
        stopped_at=tuple(stopped_at),
        predicted=predicted,
        residuals=yardstick.task.residual(observed, predicted),
        error=max(float(yardstick.error(fold.test, predicted)), yardstick.least(len(observed))),
        curves=yardstick.curves(fold.test, stages[..., held_out.searchsorted(fold.test)], model),
        deltas=np.array([model.delta(index) for index in range(model.rounds)], dtype=float),
        warnings=model.warnings,
    )
