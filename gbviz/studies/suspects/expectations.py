"""What the other rows lead one to expect of each row, from fits that never saw it."""

from dataclasses import dataclass, replace

import numpy as np

from gbviz.arrays import Floats, Ints, Mask
from gbviz.core import weights
from gbviz.core.losses import Huber, SquaredError
from gbviz.models.encoding import Column, Encoder
from gbviz.models.examples import Examples
from gbviz.models.fitting import Fit
from gbviz.models.model import Model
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
MOST_RATE = 0.25
TELLING = 20  # features
SMALL_SAMPLE = 8  # so few old rows leave the size of a miss in doubt by a factor of 2
MOST_UNDATED_DRIFT = 2  # the order of the rows may be that of the target, and not of time


@dataclass(frozen=True, eq=False)
class Folds:
    order: Ints  # the old rows, shuffled. Any after them are new, and are never trained on.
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
    examples: Examples,
    settings: Settings,
    folds: Folds,
    trusted: Mask,
    judged: Mask,
    *,
    is_rough: bool = False,
    given: Floats | None = None,
    learns: bool = True,
) -> Study[tuple[Expectation, Floats]]:
    """Learns from the `trusted` rows what to expect of the `judged` ones, and which features count.

    Unless it is rough, it fits a target that is never negative, and mostly not 0, as its logarithm.
    It may be `given` a model's predictions, and then `learns` only to check the size of its misses.
    """
    y, step, sound = examples.y, step_of(examples.y[trusted]), trusted & judged
    least = float(y[trusted & (y != 0)].min()) if (y[trusted] != 0).any() else 0.0
    least, old = max(least, 0.0), len(folds.order)
    if logs := not is_rough and least > 0 and bool(np.median(y[trusted])):
        examples = examples.labelled(np.log(np.maximum(y, least / 2)))
        given = None if given is None else np.log(np.maximum(given, least / 2))
    fits, importances = [] if given is None else [given], np.zeros(examples.values.shape[1])
    drift = 1 + SMALL_SAMPLE / sound.sum()
    if learns:
        most_rounds = FIRST_LOOK if is_rough else MAX_ROUNDS
        study = _cross_fitted(examples, settings, folds, trusted, FEWEST_ROUNDS, most_rounds)
        own, first = yield from part(study, 0, 0.8)
        fits, importances = [*fits, own], first.importances()
        drift *= _drift(examples, first.settings, folds, sound, own) if old < len(y) else 1
    # A model misses the rows that it was trained on by too little, so the larger misses count.
    widest = max(fits, key=lambda fit: np.median(np.abs(examples.y - fit)[sound]))
    fitted = np.r_[widest[:old], fits[0][old:]]
    size = settings.task.error(examples.y, fitted)

    # Errors often grow with the value itself, so that is a feature of their size.
    encoder = Encoder((*examples.encoder.columns, Column("expected")))
    sizes = Examples(encoder, np.column_stack([examples.values, fitted]), size)
    local = yield from part(_out_of_fold(sizes, SIZE_MODEL, folds, trusted), 0.8, 1)
    overall = weights.spread(size[sound], weights.UNWEIGHTED)
    deviation = np.maximum(MEAN_TO_SD * local, LEAST_LOCAL_SHARE * overall)
    deviation[old:] *= drift
    value = np.exp(fitted) if logs else fitted
    deviation = np.maximum(deviation * (value if logs else 1), resolution(y[judged], step))
    return Expectation(value, deviation, least, step), importances


def class_chances(
    examples: Examples, settings: Settings, folds: Folds
) -> Study[tuple[Floats, Floats]]:
    """The classes' probabilities, and which features count."""
    everyone = np.ones(len(examples.y), dtype=bool)
    settings = replace(settings, loss=settings.task.resistant)
    # The error rate levels off long before the probabilities do.
    p, first = yield from _cross_fitted(examples, settings, folds, everyone, FIRST_LOOK, MAX_ROUNDS)
    return p, first.importances()


def telling_features(examples: Examples, settings: Settings, rows: Ints) -> Ints:
    """The places of all the features, or in a wide table of those that a quick fit uses most."""
    if (width := examples.values.shape[1]) <= 2 * TELLING:
        return np.arange(width)
    gains = Fit(settings, examples.take(rows)).model(FIRST_LOOK).importances()
    is_date = [column.kind == "date" for column in examples.encoder.columns]  # they show drift
    return np.sort(np.argsort(-gains - is_date, kind="stable")[:TELLING])


def _drift(
    examples: Examples, settings: Settings, folds: Folds, sound: Mask, fitted: Floats
) -> float:
    """How many times more the latest rows are missed by a fit that has only earlier ones."""
    rows, columns = np.flatnonzero(sound), examples.encoder.columns
    if dates := [at for at, column in enumerate(columns) if column.kind == "date"]:
        rows = rows[examples.values[rows, dates[0]].argsort(kind="stable")]
    rows = rows[-folds.most_rows :]
    early, late = np.split(rows, [len(rows) * (FOLDS - 1) // FOLDS])
    ahead = Fit(settings, examples.take(early)).model().predict(examples.take(late))
    far, near = (np.quantile(np.abs(examples.y[late] - p), 0.75) for p in (ahead, fitted[late]))
    return float(np.clip(far / near, 1, np.inf if dates else MOST_UNDATED_DRIFT)) if near else 1.0


def _cross_fitted(
    examples: Examples, settings: Settings, folds: Folds, trusted: Mask, fewest: int, most: int
) -> Study[tuple[Floats, Model]]:
    """With enough rounds for the first fold's error to level off. That fold's model comes too."""
    fit, rows = Fit(settings, examples.take(folds.train(0, trusted))), folds.test(0)
    rows = rows[trusted[rows]] if trusted[rows].any() else rows
    test = examples.take(rows[: folds.most_rows // FOLDS])
    needed, rounds = FIRST_LOOK, 0
    while needed > rounds:
        yield rounds / most / FOLDS
        stages = fit.model(needed).stages(test)
        errors = np.array([settings.task.error(test.y, p).mean() for p in stages])
        rounds, needed = needed, rounds_needed(errors, most)
    first = fit.model(max(best_round(errors), fewest))
    # The other folds go as far in longer steps. Probabilities would grow too certain by that.
    rate = settings.learning_rate
    haste = 1 if settings.task.classes else max(1, min(first.rounds / FIRST_LOOK, MOST_RATE / rate))
    rounds = round(first.rounds / haste)
    settings = replace(settings, n_estimators=rounds, learning_rate=rate * haste)
    study = _out_of_fold(examples, settings, folds, trusted, first)
    return (yield from part(study, 1 / FOLDS, 1)), first


def _out_of_fold(
    examples: Examples, settings: Settings, folds: Folds, trusted: Mask, first: Model | None = None
) -> Study[Floats]:
    """A new row gets the mean of all the folds' predictions."""
    total, old = None, len(folds.order)
    for fold in range(FOLDS):
        train = folds.train(fold, trusted)
        model = first if first and not fold else Fit(settings, examples.take(train)).model()
        test = np.r_[np.sort(folds.test(fold)), old : len(examples.y)]
        chunks = np.array_split(test, 1 + len(test) // CHUNK_ROWS)
        for done, rows in enumerate(chunks, 1):
            predicted = model.predict(examples.take(rows))
            total = np.zeros((*predicted.shape[:-1], len(examples.y))) if total is None else total
            total[..., rows] += predicted / np.where(rows < old, 1, FOLDS)
            yield (fold + done / len(chunks)) / FOLDS
    return np.asarray(total)
