"""What the other rows lead one to expect of each row, from fits that never saw it."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from gbviz.arrays import Floats, Ints, Mask
from gbviz.core import weights
from gbviz.core.losses import Huber, SquaredError, Tukey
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
MEAN_TO_SD = 1.3  # from the typical size of a Gaussian error, as Huber finds it
LEAST_LOCAL_SHARE = 0.75  # of the whole table's error
MANY_ROWS = 2_000  # with fewer, short cuts cost precision and save little
MOST_RATE = 0.25  # the longest step of such a short cut
TELLING = 20  # the features that one keeps
SMALL_SAMPLE = 8  # so few old rows leave the size of a miss in doubt by a factor of 2
JUMP = 2  # of the smaller value; a later one that differs by more has not just drifted
UNDATED_DRIFT = 2  # at most: the order of the rows may be that of the target, and not of time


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
    model = replace(SIZE_MODEL, loss=SquaredError.name)
    return _out_of_fold(examples.labelled((examples.y == 0) * 1.0), model, folds, known)


def expect(
    examples: Examples,
    settings: Settings,
    folds: Folds,
    trusted: Mask,
    judged: Mask,
    given: Floats | None = None,
    learns: bool = True,
) -> Study[tuple[Expectation, pd.Series]]:
    """Learns from the `trusted` rows what to expect of the `judged` ones, and which features count.

    Huber's loss fits a target that is never negative, and mostly not 0, as its logarithm.
    It may be `given` a model's predictions, and then `learns` only to check the size of its misses.
    """
    y, old = examples.y, len(folds.order)
    sound = trusted & judged
    step = step_of(y[trusted])
    amounts = y[trusted & (y != 0)]
    least = max(float(amounts.min()), 0.0) if len(amounts) else 0.0
    is_screen = settings.loss == Tukey.name
    logs = not is_screen and least > 0 and np.median(y[trusted]) != 0
    if logs:
        examples = examples.labelled(np.log(np.maximum(y, least / 2)))
        given = None if given is None else np.log(np.maximum(given, least / 2))
    fits = [] if given is None else [given]
    gains = None
    if learns:
        own, first = yield from part(cross_fitted(examples, settings, folds, trusted), 0, 0.8)
        fits.append(own)
        gains = first.importances()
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
    if learns and old < len(y):
        late, ahead, growth = _look_ahead(examples, first.settings, folds, sound, own)
        deviation[old:] *= growth
        if is_screen:  # an earlier batch in the wrong unit has been learned from its date
            is_off = np.abs(ahead - y[late]) > JUMP * np.minimum(np.abs(ahead), np.abs(y[late]))
            fitted[late[is_off]] = ahead[is_off]
    deviation[old:] *= 1 + SMALL_SAMPLE / sound.sum()
    value = np.exp(fitted) if logs else fitted
    deviation = np.maximum(deviation * (value if logs else 1), resolution(y[judged], step))
    names = [column.name for column in examples.encoder.columns]
    return Expectation(value, deviation, least, step), pd.Series(gains, names, float)


def narrow(examples: Examples, settings: Settings, folds: Folds, known: Mask) -> Examples:
    """A large table keeps the features that a quick fit uses most, and dates, which show drift."""
    if len(columns := examples.encoder.columns) <= 2 * TELLING or len(folds.order) <= MANY_ROWS:
        return examples
    gains = Fit(settings, examples.take(folds.train(0, known))).model(FIRST_LOOK).importances()
    kept = np.sort(np.argsort(-gains - [c.kind == "date" for c in columns])[:TELLING])
    encoder = Encoder(tuple(columns[at] for at in kept))
    return Examples(encoder, examples.values[:, kept], examples.y)


def _look_ahead(
    examples: Examples, settings: Settings, folds: Folds, sound: Mask, fitted: Floats
) -> tuple[Ints, Floats, float]:
    """The latest rows, their predictions by the earlier ones, and how much more those miss."""
    rows, columns = np.flatnonzero(sound), examples.encoder.columns
    if dates := [at for at, column in enumerate(columns) if column.kind == "date"]:
        rows = rows[examples.values[rows, dates[0]].argsort(kind="stable")]
    early, late = np.split(rows[-folds.most_rows :], [-min(len(rows), folds.most_rows) // FOLDS])
    ahead = Fit(settings, examples.take(early)).model().predict(examples.take(late))
    far, near = (np.quantile(np.abs(examples.y[late] - p), 0.75) for p in (ahead, fitted[late]))
    return late, ahead, np.clip(far / near if near else 1, 1, np.inf if dates else UNDATED_DRIFT)


def cross_fitted(
    examples: Examples, settings: Settings, folds: Folds, trusted: Mask
) -> Study[tuple[Floats, Model]]:
    """With enough rounds for the first fold's error to level off. That fold's model comes too."""
    fit = Fit(settings, examples.take(folds.train(0, trusted)))
    rows = folds.test(0)
    rows = rows[trusted[rows]] if trusted[rows].any() else rows
    test = examples.take(rows[: folds.most_rows // FOLDS])
    hurries = len(folds.order) > MANY_ROWS
    most = FIRST_LOOK if hurries and settings.loss == Tukey.name else MAX_ROUNDS
    rounds, needed = 0, FIRST_LOOK
    while needed > rounds:
        yield rounds / most / FOLDS
        stages = fit.model(needed).stages(test)
        errors = np.array([settings.task.error(test.y, p).mean() for p in stages])
        rounds, needed = needed, rounds_needed(errors, most)
    # The error rate of classes levels off long before their probabilities do.
    rounds = max(best_round(errors), FIRST_LOOK if settings.task.classes else FEWEST_ROUNDS)
    first = fit.model(rounds)
    rate, haste = settings.learning_rate, 1.0
    if hurries and not settings.task.classes:  # the other folds go as far in longer steps
        haste = max(min(rounds / FIRST_LOOK, MOST_RATE / rate), 1)
    settings = replace(settings, n_estimators=round(rounds / haste), learning_rate=rate * haste)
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
