"""Fitting the candidates on the folds."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from statistics import median_high
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from gbviz.arrays import Floats, Ints
from gbviz.core.weights import UNWEIGHTED
from gbviz.data.dataset import Dataset
from gbviz.models.examples import Examples
from gbviz.models.fitting import Fit
from gbviz.models.model import Model
from gbviz.models.settings import Settings
from gbviz.studies.folds import Fold
from gbviz.studies.progress import Study, together
from gbviz.studies.stopping import FIRST_LOOK, best_round, rounds_needed
from gbviz.studies.verdict.aims import YOURS, Candidate, Yardstick

if TYPE_CHECKING:
    from gbviz.models.owner import Owner  # slow to load


@dataclass(frozen=True, eq=False)
class Trial:
    """One candidate on one fold."""

    fold: Fold
    stopped_at: tuple[int, ...]  # for each turn
    predicted: Floats  # for the fold's test rows, each at its turn's round
    curves: Floats  # the yardstick's, on the test rows, at round 0, 1, 2…
    deltas: Floats  # the δ, or for classes the λ, that made round 1, 2…; NaN if there is none
    warnings: tuple[str, ...] = ()
    unit: float = 1.0  # what the labels were divided by


Trials = dict[Candidate, list[Trial]]  # on the first so many folds


@dataclass(frozen=True, eq=False)
class Field:
    """What all trials share: the encoded table, each fold's bins, and fits that may go on."""

    data: Dataset
    examples: Examples
    settings: Settings
    max_rounds: int | None  # None for exactly the settings' rounds
    threads: int = 1
    owner: "Owner | None" = None
    weight: Floats = field(default_factory=lambda: UNWEIGHTED)  # as the owner gives it
    _trains: dict[tuple[Fold, bool], Examples] = field(default_factory=dict, init=False)
    _fits: dict[tuple[Fold, Candidate], Fit] = field(default_factory=dict, init=False)

    def run(
        self, candidates: Sequence[Candidate], folds: Sequence[Fold], yardstick: Yardstick,
        is_sketch: bool = False,
    ) -> Study[Trials]:  # fmt: skip
        """A sketch stops at the first look, and keeps its fits."""
        most = self.max_rounds and min(self.max_rounds, FIRST_LOOK) if is_sketch else None
        jobs = [
            self.trial(c, fold, yardstick, is_sketch, most) for fold in folds for c in candidates
        ]
        trials = yield from together(jobs, self.threads)
        return {each: trials[at :: len(candidates)] for at, each in enumerate(candidates)}

    def trial(
        self, candidate: Candidate, fold: Fold, yardstick: Yardstick, keep: bool = False,
        most: int | None = None,
    ) -> Study[Trial]:  # fmt: skip
        yield 0
        if self.owner and candidate == YOURS:
            predicted = self.owner.predict(self.data, self.weight, fold.train, fold.test)
            rounds, ends = self.settings.n_estimators, yardstick.curves(fold.test, predicted[None])
            flat = ends.repeat(rounds + 1, axis=1)
            return Trial(fold, (rounds,), predicted, flat, np.full(rounds, np.nan))
        fit = self._fits.pop((fold, candidate), None) or self._start(candidate, fold, yardstick)
        if keep:
            self._fits[fold, candidate] = fit
        most = most or self.max_rounds
        rows = np.unique(np.concatenate([fold.test, *(turn.stop for turn in fold.turns)]))
        held_out, rounds = self.examples.take(rows), 0
        needed = min(FIRST_LOOK, most) if most else self.settings.n_estimators
        while needed > rounds:
            yield rounds / (most or needed)
            model, rounds = fit.model(needed), needed
            stages = np.array(list(model.stages(held_out)))
            stops = [model.rounds] * len(fold.turns)
            for at, turn in enumerate(fold.turns if most else ()):
                curve = yardstick.stopping(
                    turn.stop, stages[..., rows.searchsorted(turn.stop)], model
                )
                own = rounds_needed(curve, most or rounds)
                needed, stops[at] = max(needed, own), best_round(curve[: own + 1])
        return _scored(model, stages, rows, fold, stops, yardstick)

    def _start(self, candidate: Candidate, fold: Fold, yardstick: Yardstick) -> Fit:
        train = self.examples.take(candidate.rows(fold.train, yardstick.suspect))
        train = self._trains.setdefault((fold, candidate.without_suspects), train)
        for old in list(self._trains)[: -2 * self.threads]:  # folds come in order
            self._trains.pop(old, None)
        return Fit(replace(self.settings, loss=candidate.loss), train)


def _scored(
    model: Model, stages: Floats, rows: Ints, fold: Fold, stops: list[int], yardstick: Yardstick
) -> Trial:
    turns = zip(stops, fold.turns, strict=True)
    predicted = np.hstack([stages[at][..., rows.searchsorted(turn.test)] for at, turn in turns])
    curves = yardstick.curves(fold.test, stages[..., rows.searchsorted(fold.test)], model)
    penalties = map(model.settings.penalty, model.losses)
    deltas = penalties if yardstick.task.classes else map(model.delta, range(model.rounds))
    ends = np.array(list(deltas), dtype=float)
    return Trial(fold, tuple(stops), predicted, curves, ends, model.warnings, model.link.unit)


def predictions_of(trials: Sequence[Trial]) -> tuple[Ints, Floats]:
    """The rows that were scored, and what was predicted for them."""
    return np.hstack([t.fold.test for t in trials]), np.hstack([t.predicted for t in trials])


def delta_at(trials: Sequence[Trial], rounds: int) -> float:
    return float(np.median([trial.deltas.take(rounds - 1, mode="clip") for trial in trials]))


def mean_curves(trials: Sequence[Trial], yardstick: Yardstick) -> pd.DataFrame:
    """By round, as far as half of the fits went. One that levelled off sooner stays put."""
    rounds = np.arange(median_high(trial.curves.shape[1] for trial in trials))
    other, error = np.stack([trial.curves.take(rounds, 1, mode="clip") for trial in trials], -1)
    sizes = yardstick.sizes([trial.fold for trial in trials])
    means = np.average(other, 1, sizes), yardstick.pooled(error, sizes)
    return pd.DataFrame(dict(zip(yardstick.curve_names, means, strict=True)))
