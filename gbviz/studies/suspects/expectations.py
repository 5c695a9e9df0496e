"""What the other rows lead one to expect of each row, from fits that never saw it."""

from dataclasses import dataclass, replace
from statistics import median_high
from typing import NamedTuple

import numpy as np
import pandas as pd

from gbviz.arrays import Floats, Ints, Mask
from gbviz.core import weights
from gbviz.core.losses import Huber, SquaredError, Tukey
from gbviz.models.encoding import Column, Encoder
from gbviz.models.examples import Examples
from gbviz.models.fitting import Fit
from gbviz.models.settings import Settings
from gbviz.studies.cross_validation import FoldedTable, cross_validate, held_out
from gbviz.studies.folds import FOLDS, Fold
from gbviz.studies.metrics import MeanAbsoluteError, MeanLogLoss
from gbviz.studies.progress import Study, part
from gbviz.studies.stopping import FIRST_LOOK, MAX_ROUNDS
from gbviz.studies.suspects.scoring import Expectation, resolution, step_of

# The model of the errors' size is small and smooth, since chance dips in it raise false alarms.
SIZE_MODEL = Settings(loss=Huber.name, n_estimators=40, max_depth=2, min_samples_leaf=20)
MEAN_TO_SD = 1.3  # from the typical size of a Gaussian error, as Huber finds it
LEAST_LOCAL_SHARE = 0.75  # of the whole table's error
MANY_ROWS = 2_000  # with fewer, short cuts cost precision and save little
QUICK_RATE = 0.2  # the least learning rate of a fit that need only be rough
TELLING = 20  # the features that a wide table keeps
SMALL_SAMPLE = 8  # so few old rows leave the size of a miss in doubt by a factor of 2
JUMP = 2  # of the smaller value; a later one that differs by more has not just drifted
UNDATED_DRIFT = 2  # at most: the order of the rows may be that of the target, and not of time


@dataclass(frozen=True, eq=False)
class OldRows:
    """The examples that can be learned from come first. Any after them are new."""

    folds: list[Fold]
    sampled: Mask  # of all the examples, those that the fits can afford

    @property
    def count(self) -> int:
        return sum(len(fold.test) for fold in self.folds)


class OutOfFold(NamedTuple):
    predicted: Floats  # for every example
    importances: Floats
    settings: Settings  # with the rounds that were needed


def out_of_fold(
    examples: Examples,
    settings: Settings,
    old: OldRows,
    trusted: Mask,
    max_rounds: int | None = None,
) -> Study[OutOfFold]:
    """Predicts each old row from the other folds' trusted rows, and a new one from all folds."""
    used, class_count = trusted & old.sampled, len(settings.task.classes)
    metric = (MeanLogLoss if class_count else MeanAbsoluteError)(
        examples.y, used.astype(float), class_count
    )
    table = FoldedTable(examples, old.folds, used)
    results = yield from cross_validate(table, settings, [metric] if max_rounds else [], max_rounds)
    rows, predicted = held_out(results)
    predicted = predicted[..., rows.argsort()]
    fits = [(result.model, result.rounds) for result in results if result.model]
    if len(new := np.arange(old.count, len(examples.y))):
        each = [model.predict(examples.take(new), rounds) for model, rounds in fits]
        predicted = np.hstack([predicted, np.mean(each, axis=0)])
    importances = np.mean([model.importances() for model, _ in fits], axis=0)
    rounds = median_high(result.rounds for result in results)
    return OutOfFold(predicted, importances, replace(settings, n_estimators=rounds))


def zero_chances(examples: Examples, old: OldRows, known: Mask) -> Study[Floats]:
    """Each example's chance of being 0."""
    settings = replace(SIZE_MODEL, loss=SquaredError.name)
    fitted = yield from out_of_fold(
        examples.labelled((examples.y == 0) * 1.0), settings, old, known
    )
    return fitted.predicted


def expect(
    examples: Examples,
    settings: Settings,
    old_rows: OldRows,
    trusted: Mask,
    judged: Mask,
    given: Floats | None = None,
    learns: bool = True,
) -> Study[tuple[Expectation, pd.Series]]:
    """Learns from the `trusted` rows what to expect of the `judged` ones, and which features count.

    Huber's loss fits a target that is never negative, and mostly not 0, as its logarithm.
    It may be `given` a model's predictions, and then `learns` only to check the size of its misses.
    """
    y, old = examples.y, old_rows.count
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
        own = yield from part(_fit_amounts(examples, settings, old_rows, trusted), 0, 0.8)
        fits.append(own.predicted)
        gains = own.importances
    # A model misses the rows that it was trained on by too little, so the larger misses count.
    widest = max(fits, key=lambda fit: np.median(np.abs(examples.y - fit)[sound]))
    fitted = np.r_[widest[:old], fits[0][old:]]
    size = settings.task.error(examples.y, fitted)

    # Errors often grow with the value itself, so that is a feature of their size.
    encoder = Encoder((*examples.encoder.columns, Column("expected")))
    sizes = Examples(encoder, np.column_stack([examples.values, fitted]), size)
    local = yield from part(out_of_fold(sizes, SIZE_MODEL, old_rows, trusted), 0.8, 1)
    overall = weights.robust_scale(size[sound], weights.UNWEIGHTED)
    deviation = np.maximum(MEAN_TO_SD * local.predicted, LEAST_LOCAL_SHARE * overall)
    if learns and old < len(y):
        late, ahead, growth = _look_ahead(examples, own, sound, int(old_rows.sampled.sum()))
        deviation[old:] *= growth
        if is_screen:  # an earlier batch in the wrong unit has been learned from its date
            is_off = np.abs(ahead - y[late]) > JUMP * np.minimum(np.abs(ahead), np.abs(y[late]))
            fitted[late[is_off]] = ahead[is_off]
    deviation[old:] *= 1 + SMALL_SAMPLE / sound.sum()
    value = np.exp(fitted) if logs else fitted
    deviation = np.maximum(deviation * (value if logs else 1), resolution(y[judged], step))
    names = [column.name for column in examples.encoder.columns]
    return Expectation(value, deviation, least, step), pd.Series(gains, names, float)


def narrow(examples: Examples, settings: Settings, old: OldRows, known: Mask) -> Examples:
    """A large table keeps the features that a quick fit uses most, and dates, which show drift."""
    if len(columns := examples.encoder.columns) <= 2 * TELLING or old.count <= MANY_ROWS:
        return examples
    gains = Fit(settings, examples.take(known & old.sampled)).model(FIRST_LOOK).importances()
    kept = np.sort(np.argsort(-gains - [c.kind == "date" for c in columns])[:TELLING])
    encoder = Encoder(tuple(columns[at] for at in kept))
    return Examples(encoder, examples.values[:, kept], examples.y)


def _look_ahead(
    examples: Examples, own: OutOfFold, sound: Mask, most_rows: int
) -> tuple[Ints, Floats, float]:
    """The latest rows, their predictions by the earlier ones, and how much more those miss."""
    rows, columns = np.flatnonzero(sound), examples.encoder.columns
    if dates := [at for at, column in enumerate(columns) if column.kind == "date"]:
        rows = rows[examples.values[rows, dates[0]].argsort(kind="stable")]
    early, late = np.split(rows[-most_rows:], [-min(len(rows), most_rows) // FOLDS])
    ahead = Fit(own.settings, examples.take(early)).model().predict(examples.take(late))
    misses = np.abs(examples.y[late] - np.array([ahead, own.predicted[late]]))
    far, near = np.quantile(misses, 0.75, axis=1)
    return late, ahead, np.clip(far / near if near else 1, 1, np.inf if dates else UNDATED_DRIFT)


def _fit_amounts(
    examples: Examples, settings: Settings, old: OldRows, trusted: Mask
) -> Study[OutOfFold]:
    """On a large table, fewer and longer steps are precise enough."""
    most = MAX_ROUNDS
    if old.count > MANY_ROWS:
        most = FIRST_LOOK if settings.loss == Tukey.name else 2 * FIRST_LOOK
        settings = replace(settings, learning_rate=max(settings.learning_rate, QUICK_RATE))
    return out_of_fold(examples, settings, old, trusted, most)
