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
from gbviz.studies.metrics import MeanAbsoluteError, Metric
from gbviz.studies.progress import Study, part
from gbviz.studies.stopping import FIRST_LOOK, MAX_ROUNDS
from gbviz.studies.suspects.scoring import Expectation, resolution, step_of

# The model of the errors' size is small and smooth, since chance dips in it raise false alarms.
SIZE_MODEL = Settings(loss=Huber.name, n_estimators=40, max_depth=2, min_samples_leaf=20)
MEAN_TO_SD = 1.3  # from the typical size of a Gaussian error, as Huber finds it
LEAST_LOCAL_SHARE = 0.75  # of the whole table's error; a smaller local one is mostly chance
MANY_ROWS = 2_000  # with fewer, short cuts cost precision and save little
QUICK_RATE = 0.2  # the least learning rate of a fit that need only be rough
KEPT_FEATURES = 20  # of a wide table; shallow trees make little use of any more
GROWTH_QUANTILE = 0.75  # of the misses; high enough to show drift, and below the bad labels
FIT_END = 0.8  # of the work
SMALL_SAMPLE = 8  # so few old rows leave the size of a miss in doubt by a factor of 2
JUMP = 2  # of the smaller value; a later one that differs by more has not just drifted
UNDATED_DRIFT = 2  # at most: the order of the rows may be that of the target, and not of time


@dataclass(frozen=True, eq=False)
class OldRows:
    """The folds of the examples that can be learned from. Any examples after them are new."""

    folds: list[Fold]
    sampled: Mask  # of all the examples, those that the fits can afford

    @property
    def count(self) -> int:
        """The number of old examples."""
        return sum(len(fold.test) for fold in self.folds)


class OutOfFold(NamedTuple):
    """Predictions by models that never saw the rows which they predict."""

    predicted: Floats  # for every example
    importances: Floats
    settings: Settings  # with the rounds that were needed


def out_of_fold(
    examples: Examples,
    settings: Settings,
    old: OldRows,
    trusted: Mask,
    max_rounds: int | None = None,
    stop_by: type[Metric] = MeanAbsoluteError,
) -> Study[OutOfFold]:
    """Predicts each old row from the other folds' trusted rows, and a new one from all folds."""
    used = trusted & old.sampled
    metric = stop_by(examples.y, used.astype(float), len(settings.task.classes))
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


def learn_expectation(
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
    fits_logarithms = not is_screen and least > 0 and np.median(y[trusted]) != 0
    if fits_logarithms:
        examples = examples.labelled(np.log(np.maximum(y, least / 2)))
        given = None if given is None else np.log(np.maximum(given, least / 2))
    fits = [] if given is None else [given]
    importances = None
    if learns:
        fitted_here = yield from part(
            _fit_amounts(examples, settings, old_rows, trusted), 0, FIT_END
        )
        fits.append(fitted_here.predicted)
        importances = fitted_here.importances
    # A model misses the rows that it was trained on by too little, so the larger misses count.
    widest = max(fits, key=lambda fit: np.median(np.abs(examples.y - fit)[sound]))
    fitted = np.r_[widest[:old], fits[0][old:]]
    size = settings.task.error(examples.y, fitted)

    # Errors often grow with the value itself, so that is a feature of their size.
    encoder = Encoder((*examples.encoder.columns, Column("expected")))
    sizes = Examples(encoder, np.column_stack([examples.values, fitted]), size)
    local = yield from part(out_of_fold(sizes, SIZE_MODEL, old_rows, trusted), FIT_END, 1)
    overall = weights.robust_scale(size[sound], weights.UNWEIGHTED)
    deviation = np.maximum(MEAN_TO_SD * local.predicted, LEAST_LOCAL_SHARE * overall)
    if learns and old < len(y):
        late, ahead, growth = _forecast_latest_rows(
            examples, fitted_here, sound, int(old_rows.sampled.sum())
        )
        deviation[old:] *= growth
        if is_screen:  # an earlier batch in the wrong unit has been learned from its date
            is_off = np.abs(ahead - y[late]) > JUMP * np.minimum(np.abs(ahead), np.abs(y[late]))
            fitted[late[is_off]] = ahead[is_off]
    deviation[old:] *= 1 + SMALL_SAMPLE / sound.sum()
    value = np.exp(fitted) if fits_logarithms else fitted
    deviation = np.maximum(
        deviation * (value if fits_logarithms else 1), resolution(y[judged], step)
    )
    names = [column.name for column in examples.encoder.columns]
    return Expectation(value, deviation, least, step), pd.Series(importances, names, float)


def with_main_features(
    examples: Examples, settings: Settings, old: OldRows, known: Mask
) -> Examples:
    """The examples, cut down in a large, wide table to the most used features and any dates."""
    if len(columns := examples.encoder.columns) <= 2 * KEPT_FEATURES or old.count <= MANY_ROWS:
        return examples
    importances = Fit(settings, examples.take(known & old.sampled)).model(FIRST_LOOK).importances()
    kept = np.sort(np.argsort(-importances - [c.kind == "date" for c in columns])[:KEPT_FEATURES])
    encoder = Encoder(tuple(columns[at] for at in kept))
    return Examples(encoder, examples.values[:, kept], examples.y)


class _Forecast(NamedTuple):
    """The latest of the old rows, as the earlier ones predict them."""

    rows: Ints
    predicted: Floats
    growth: float  # how many times larger these misses are than those out of fold


def _forecast_latest_rows(
    examples: Examples, fitted_here: OutOfFold, sound: Mask, most_rows: int
) -> _Forecast:
    """Predicts the latest rows from the earlier ones, to see how far new rows will drift."""
    rows, columns = np.flatnonzero(sound), examples.encoder.columns
    if dates := [at for at, column in enumerate(columns) if column.kind == "date"]:
        rows = rows[examples.values[rows, dates[0]].argsort(kind="stable")]
    early, late = np.split(rows[-most_rows:], [-min(len(rows), most_rows) // FOLDS])
    ahead = Fit(fitted_here.settings, examples.take(early)).model().predict(examples.take(late))
    misses = np.abs(examples.y[late] - np.array([ahead, fitted_here.predicted[late]]))
    far, near = np.quantile(misses, GROWTH_QUANTILE, axis=1)
    growth = np.clip(far / near if near else 1, 1, np.inf if dates else UNDATED_DRIFT)
    return _Forecast(late, ahead, growth)


def _fit_amounts(
    examples: Examples, settings: Settings, old: OldRows, trusted: Mask
) -> Study[OutOfFold]:
    """Out-of-fold amounts. On a large table, fewer and longer steps are precise enough."""
    most = MAX_ROUNDS
    if old.count > MANY_ROWS:
        most = FIRST_LOOK if settings.loss == Tukey.name else 2 * FIRST_LOOK
        settings = replace(settings, learning_rate=max(settings.learning_rate, QUICK_RATE))
    return out_of_fold(examples, settings, old, trusted, most)
