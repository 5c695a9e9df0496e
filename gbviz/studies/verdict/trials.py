"""Fitting the candidates on the folds."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from statistics import median_high
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import pandas as pd

from gbviz.arrays import Floats, Ints, Mask
from gbviz.data.dataset import Dataset
from gbviz.models.examples import Examples
from gbviz.models.fitting import Fit
from gbviz.models.model import Model
from gbviz.models.settings import Settings
from gbviz.studies.folds import Fold, Turn
from gbviz.studies.progress import Study, together
from gbviz.studies.stopping import FIRST_LOOK, best_round, rounds_needed
from gbviz.studies.verdict.aims import YOURS, Candidate, Yardstick

if TYPE_CHECKING:
    from gbviz.models.owner import Owner  # slow to load


@dataclass(frozen=True, eq=False)
class Trial:
    """One candidate on one fold."""

    fold: Fold
    predicted: Floats  # for the fold's test rows, each at its turn's round
    curves: Floats  # the yardstick's, on the test rows, at round 0, 1, 2…
    deltas: Sequence[float | None]  # the δ, or for classes the λ, that made round 1, 2…
    warnings: tuple[str, ...] = ()
    unit: float = 1.0  # what the labels were divided by


Trials = dict[Candidate, list[Trial]]  # on the first so many folds


class _Staged(NamedTuple):
    """What a model predicts for a fold's held-out rows, at round 0, 1, 2…"""

    model: Model
    rows: Ints  # in rising order
    stages: Floats

    def of(self, rows: Ints, at: int | slice = slice(None)) -> Floats:
        return self.stages[at][..., self.rows.searchsorted(rows)]


@dataclass(frozen=True, eq=False)
class Field:
    """What all trials share: the encoded table, each fold's bins, and fits that may go on."""

    data: Dataset
    examples: Examples
    folds: Sequence[Fold]
    units: int  # how many the folds deal
    settings: Settings
    max_rounds: int | None  # None for exactly the settings' rounds
    threads: int = 1
    owner: "Owner | None" = None
    _trains: dict[tuple[Fold, bool], Examples] = field(default_factory=dict)
    _fits: dict[tuple[Fold, Candidate], Fit] = field(default_factory=dict)

    @property
    def deals(self) -> list[Sequence[Fold]]:
        """Each holds every row out once. A time split is a single one."""
        size = 1 + int(sum(np.cumsum([len(fold.test) for fold in self.folds]) < len(self.data)))
        return [self.folds[at : at + size] for at in range(0, len(self.folds), size)]

    def candidates(self, yardstick: Yardstick) -> list[Candidate]:
        rivals = yardstick.candidates(self.settings, self.folds)
        if not self.owner:
            return rivals
        return [YOURS, *(each for each in rivals if each != Candidate(self.owner.same))]

    def run(
        self, who: list[Candidate], folds: Sequence[Fold], yardstick: Yardstick, keep: bool = False
    ) -> Study[Trials]:
        jobs = [self.trial(each, fold, yardstick, keep) for fold in folds for each in who]
        trials = yield from together(jobs, self.threads)
        return {each: trials[at :: len(who)] for at, each in enumerate(who)}

    def trial(
        self, candidate: Candidate, fold: Fold, yardstick: Yardstick, keep: bool = False
    ) -> Study[Trial]:
        """With `keep`, a later trial of the same goes on from this one's fit."""
        yield 0
        if self.owner and candidate == YOURS:
            predicted = self.owner.predict(self.data, yardstick.weight, fold.train, fold.test)
            flat = yardstick.curves(fold.test, predicted[None])
            return Trial(fold, predicted, flat.repeat(self.settings.n_estimators + 1, 1), [np.nan])
        fit = self._fits.pop((fold, candidate), None)
        fit = fit or self._new_fit(candidate, fold, yardstick.suspect)
        if keep:
            self._fits[fold, candidate] = fit
        staged, stops = yield from self._grown(fit, fold, yardstick)
        model = staged.model
        predicted = np.hstack([staged.of(turn.test, at) for turn, at in stops.items()])
        curves = yardstick.curves(fold.test, staged.of(fold.test), model)
        penalties = map(model.settings.penalty, model.losses)
        deltas = penalties if yardstick.task.classes else map(model.delta, range(model.rounds))
        return Trial(fold, predicted, curves, list(deltas), model.warnings, model.link.unit)

    def _new_fit(self, candidate: Candidate, fold: Fold, suspect: Mask) -> Fit:
        """Candidates that train on the same rows share their bins."""
        train = self.examples.take(candidate.rows(fold.train, suspect))
        train = self._trains.setdefault((fold, candidate.without_suspects), train)
        for old in list(self._trains)[: -2 * self.threads]:  # folds come in order
            self._trains.pop(old, None)
        return Fit(replace(self.settings, loss=candidate.loss), train)

    def _grown(
        self, fit: Fit, fold: Fold, yardstick: Yardstick
    ) -> Study[tuple[_Staged, dict[Turn, int]]]:
        """Adds rounds until every turn's curve has levelled off, and gives each turn's best."""
        rows = np.unique(np.concatenate([fold.test, *(turn.stop for turn in fold.turns)]))
        held_out = self.examples.take(rows)
        limit = self.max_rounds
        rounds, needed = 0, min(FIRST_LOOK, limit) if limit else self.settings.n_estimators
        while needed > rounds:
            yield rounds / (limit or needed)
            rounds = needed
            model = fit.model(rounds)
            staged = _Staged(model, rows, np.array(list(model.stages(held_out))))
            stops = dict.fromkeys(fold.turns, model.rounds)
            if not limit:
                break
            for turn in fold.turns:
                curve = yardstick.stopping(turn.stop, staged.of(turn.stop), model)
                enough = rounds_needed(curve, limit)
                stops[turn] = best_round(curve[: enough + 1])
                needed = max(needed, enough)
        return staged, stops


def predictions_of(trials: Sequence[Trial]) -> tuple[Ints, Floats]:
    """The rows that were scored, and what was predicted for them."""
    return np.hstack([t.fold.test for t in trials]), np.hstack([t.predicted for t in trials])


def delta_at(trials: Sequence[Trial], rounds: int) -> float:
    return float(np.median([np.array(trial.deltas, float)[:rounds][-1] for trial in trials]))


def mean_curves(trials: Sequence[Trial], yardstick: Yardstick) -> pd.DataFrame:
    """By round, as far as half of the fits went. One that levelled off sooner stays put."""
    rounds = np.arange(median_high(trial.curves.shape[1] for trial in trials))
    other, error = np.stack([trial.curves.take(rounds, 1, mode="clip") for trial in trials], -1)
    sizes = yardstick.sizes([trial.fold for trial in trials])
    means = np.average(other, 1, sizes), yardstick.pooled(error, sizes)
    return pd.DataFrame(dict(zip(yardstick.curve_names, means, strict=True)))
