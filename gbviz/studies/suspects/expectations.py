"""What the other rows lead one to expect of each row, from fits that never saw it."""

from dataclasses import dataclass, replace

import numpy as np

from gbviz.arrays import Floats, Ints, Mask
from gbviz.core import weights
from gbviz.core.losses import Huber, SquaredError
from gbviz.models.encoding import Column, Encoder
from gbviz.models.examples import Examples
from gbviz.models.fitting import Fit
from gbviz.models.settings import Settings
from gbviz.studies.folds import FOLDS
from gbviz.studies.progress import Study, part
from gbviz.studies.stopping import FIRST_LOOK, MAX_ROUNDS, best_round, rounds_needed
from gbviz.studies.suspects.scoring import Expectation, resolution, step_of

FEWEST_ROUNDS = 30  # one small fold can stop far too soon by chance
CHUNK_ROWS = 100_000  # predicted between two reports of progress
# The model of the errors' size is small and smooth, since chance dips in it raise false alarms.
SIZE_MODEL = Settings(loss=Huber.name, n_estimators=40, max_depth=2, min_samples_leaf=20)
ZERO_MODEL = replace(SIZE_MODEL, loss=SquaredError.name)
MEAN_TO_SD = 1.3  # from the typical size of a Gaussian error, as Huber finds it
LEAST_LOCAL_SHARE = 0.75  # of the whole table's error


@dataclass(frozen=True, eq=False)
class Folds:
    order: Ints  # the rows, shuffled
    fold: Ints  # of each of those
    most_rows: int

    @classmethod
    def deal(cls, strata: Ints, most_rows: int, rng: np.random.Generator) -> "Folds":
        order = rng.permutation(len(strata))
        return cls(order, strata[order].argsort(kind="stable").argsort() % FOLDS, most_rows)

    def test(self, fold: int) -> Ints:
        return self.order.compress(self.fold == fold)

    def train(self, fold: int, trusted: Mask) -> Ints:
        return self.order.compress((self.fold != fold) & trusted[self.order])[: self.most_rows]


def zero_chances(examples: Examples, folds: Folds, known: Mask) -> Study[Floats]:
    return _out_of_fold(examples.labelled((examples.y == 0) * 1.0), ZERO_MODEL, folds, known)


def expectations(
    examples: Examples, settings: Settings, folds: Folds, trusted: Mask, judged: Mask, logs: bool
) -> Study[tuple[Expectation, Floats]]:
    """Learns from the `trusted` rows what to expect of the `judged` ones, and which features count.

    With `logs`, a target that is never negative, and mostly not 0, is fitted as its logarithm.
    """
    y, step, sound = examples.y, step_of(examples.y[trusted]), trusted & judged
    least = float(y[trusted & (y != 0)].min()) if (y[trusted] != 0).any() else 0.0
    least = max(least, 0.0)
    if logs := logs and least > 0 and bool(np.median(y[trusted])):
        examples = examples.labelled(np.log(np.maximum(y, least / 2)))
    rounds, importances = yield from part(_trial(examples, settings, folds, trusted), 0, 0.2)
    study = _out_of_fold(examples, replace(settings, n_estimators=rounds), folds, trusted)
    fitted = yield from part(study, 0.2, 0.8)

    # Errors often grow with the value itself, so that is a feature of their size.
    encoder = Encoder((*examples.encoder.columns, Column("expected")))
    size = settings.task.error(examples.y, fitted)
    sizes = Examples(encoder, np.column_stack([examples.values, fitted]), size)
    local = yield from part(_out_of_fold(sizes, SIZE_MODEL, folds, trusted), 0.8, 1)
    overall = weights.spread(size[sound], weights.UNWEIGHTED)
    deviation = np.maximum(MEAN_TO_SD * local, LEAST_LOCAL_SHARE * overall)
    value = np.exp(fitted) if logs else fitted
    deviation = np.maximum(deviation * (value if logs else 1), resolution(y[judged], step))
    return Expectation(value, deviation, least, step), importances


def _trial(
    examples: Examples, settings: Settings, folds: Folds, trusted: Mask
) -> Study[tuple[int, Floats]]:
    """Enough rounds for the first fold's error to level off, and that fit's importances."""
    fit, rows = Fit(settings, examples.take(folds.train(0, trusted))), folds.test(0)
    rows = rows[trusted[rows]] if trusted[rows].any() else rows
    test = examples.take(rows[: folds.most_rows // FOLDS])
    needed, rounds = FIRST_LOOK, 0
    while needed > rounds:
        yield rounds / MAX_ROUNDS
        model = fit.model(needed)
        errors = np.array([settings.task.error(test.y, p).mean() for p in model.stages(test)])
        rounds, needed = needed, rounds_needed(errors, MAX_ROUNDS)
    return max(best_round(errors), FEWEST_ROUNDS), model.importances()


def _out_of_fold(
    examples: Examples, settings: Settings, folds: Folds, trusted: Mask
) -> Study[Floats]:
    parts, places = [], []
    for fold in range(FOLDS):
        model = Fit(settings, examples.take(folds.train(fold, trusted))).model()
        test = np.sort(folds.test(fold))
        for rows in np.array_split(test, 1 + len(test) // CHUNK_ROWS):
            parts.append(model.predict(examples.take(rows)))
            places.append(rows)
            yield sum(map(len, places)) / len(examples.y)
    return np.concatenate(parts, axis=-1)[..., np.concatenate(places).argsort()]
