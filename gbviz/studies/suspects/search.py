"""Finding rows whose target is far from what the other rows lead one to expect."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from gbviz.arrays import Floats, Ints, Mask
from gbviz.core import weights
from gbviz.core.losses import Huber, Tukey
from gbviz.data.dataset import Dataset
from gbviz.models.encoding import Column, Encoder
from gbviz.models.examples import Examples
from gbviz.models.fitting import Fit
from gbviz.models.settings import Settings
from gbviz.studies.folds import FOLDS, copy_units, fold_generator
from gbviz.studies.inputs import affordable_rows, as_dataset, check_learnable, tree_settings
from gbviz.studies.progress import Study, finish, part
from gbviz.studies.stopping import FIRST_LOOK, MAX_ROUNDS, best_round, rounds_needed
from gbviz.studies.suspects.hints import hints

THRESHOLD = 4.0  # the score above which a row is suspect
FEWEST_ROUNDS = 30  # one small fold can stop far too soon by chance
CHUNK_ROWS = 100_000  # predicted between two reports of progress
# The model of the errors' size is small and smooth, since chance dips in it raise false alarms.
SIZE_MODEL = Settings(loss=Huber.name, n_estimators=40, max_depth=2, min_samples_leaf=20)
MEAN_TO_SD = 1.3  # from the typical size of a Gaussian error, as Huber finds it
LEAST_LOCAL_SHARE = 0.75  # of the whole table's error
LEAST_SPREAD_SHARE = 0.02  # of the target's spread; smaller errors are the trees' own steps
LEAST_STEP_SHARE = 0.4  # of the step between a rating's values
COMMON_VALUE = 5  # rows


def find_suspects(
    X: Any,
    y: Any,
    *,
    engine: str = "gbviz",
    learning_rate: float = 0.1,
    max_depth: int | None = 3,
    min_samples_leaf: int = 5,
    random_state: int | None = 0,
) -> pd.DataFrame:
    """Scores each row by how far its target lies from a robust fit that never saw it or a copy.

    The arguments are those of `compare_losses`. The result has X's rows and index, and columns

    observed, expected, residual : the target, its out-of-fold prediction, and their difference
    score : the residual's size, in standard deviations of the errors of rows like this one
    suspect : whether the score is above 4
    hint : for a suspect, a slipped decimal point or wrong sign that would explain it, or ""
    """
    settings = Settings(
        engine=engine,
        learning_rate=learning_rate,
        max_depth=max_depth,
        min_samples_leaf=min_samples_leaf,
        random_state=random_state,
    )
    suspects = finish(suspects_study(as_dataset(X, y), settings))
    return suspects.set_axis(X.index) if isinstance(X, pd.DataFrame) else suspects


def suspects_study(dataset: Dataset, settings: Settings) -> Study[pd.DataFrame]:
    """As `find_suspects`, with `line` where it is known. `.attrs["notes"]` states any sampling."""
    check_learnable(dataset, settings.task, "Finding suspect rows")
    # A copy in another fold would give its row away, so only the first is fitted and scored.
    units = copy_units(dataset.features, dataset.target)
    firsts = np.unique(units, return_index=True)[1]
    distinct = dataset.take(firsts) if len(firsts) < len(dataset) else dataset
    y, most_rows = distinct.target, affordable_rows(dataset)
    folds = _Folds(fold_generator(settings.random_state).permutation(len(y)), most_rows)
    examples, task = Examples.of(distinct.features, y), settings.task
    settings = replace(tree_settings(settings), delta="auto")

    # Tukey's loss shrugs off even many gross errors, but also real rows that it has yet to learn.
    # So it only screens the rows, and Huber's loss, which heeds all that remain, has the last word.
    trusted = np.ones(len(y), dtype=bool)
    for done, loss in enumerate((Tukey.name, Huber.name)):
        study = _expectations(examples, replace(settings, loss=loss), folds, trusted)
        expected, scale = yield from part(study, done / 2, (done + 1) / 2)
        score = task.error(y, expected) / scale
        trusted = score <= max(THRESHOLD, np.median(score))  # at least half of the rows

    suspect = score > THRESHOLD
    suspects = pd.DataFrame(
        {
            "observed": y,
            "expected": expected,
            "residual": task.residual(y, expected),
            "score": score,
            "suspect": suspect,
            "hint": hints(y, expected, scale, suspect),
        }
    )
    suspects = suspects.take(units).reset_index(drop=True)
    if dataset.lines is not None:
        suspects.insert(0, "line", dataset.lines)
    sampling = f"Every row was scored, by models fitted to random samples of {most_rows:,} rows."
    suspects.attrs["notes"] = (sampling,) if len(y) - len(y) // FOLDS > most_rows else ()
    return suspects


@dataclass(frozen=True, eq=False)
class _Folds:
    order: Ints  # the rows, shuffled
    most_rows: int

    def test(self, fold: int) -> Ints:
        return self.order[fold::FOLDS]

    def train(self, fold: int, trusted: Mask) -> Ints:
        others = np.delete(self.order, slice(fold, None, FOLDS))
        return others[trusted[others]][: self.most_rows]


def _expectations(
    examples: Examples, settings: Settings, folds: _Folds, trusted: Mask
) -> Study[tuple[Floats, Floats]]:
    """Each row's expected value, and the standard deviation of errors near it."""
    rounds = yield from part(_choose_rounds(examples, settings, folds, trusted), 0, 0.2)
    study = _out_of_fold(examples, replace(settings, n_estimators=rounds), folds, trusted)
    expected = yield from part(study, 0.2, 0.8)

    # Errors often grow with the value itself, so that is a feature of their size.
    encoder = Encoder((*examples.encoder.columns, Column("expected")))
    size = settings.task.error(examples.y, expected)
    sizes = Examples(encoder, np.column_stack([examples.values, expected]), size)
    local = yield from part(_out_of_fold(sizes, SIZE_MODEL, folds, trusted), 0.8, 1)
    overall = weights.spread(size[trusted], weights.UNWEIGHTED)
    least = max(LEAST_LOCAL_SHARE * overall, _resolution(examples.y))
    return expected, np.maximum(MEAN_TO_SD * local, least)


def _choose_rounds(
    examples: Examples, settings: Settings, folds: _Folds, trusted: Mask
) -> Study[int]:
    """Enough rounds for the first fold's error to level off."""
    fit = Fit(settings, examples.take(folds.train(0, trusted)))
    test = examples.take(folds.test(0)[: folds.most_rows // FOLDS])
    needed, rounds = FIRST_LOOK, 0
    while needed > rounds:
        yield rounds / MAX_ROUNDS
        stages = np.array(list(fit.model(needed).stages(test)))
        errors = settings.task.error(test.y, stages).mean(axis=1)
        rounds, needed = needed, rounds_needed(errors, MAX_ROUNDS)
    return max(best_round(errors), FEWEST_ROUNDS)


def _out_of_fold(
    examples: Examples, settings: Settings, folds: _Folds, trusted: Mask
) -> Study[Floats]:
    predicted, done = np.empty(len(examples.y)), 0
    for fold in range(FOLDS):
        model = Fit(settings, examples.take(folds.train(fold, trusted))).model()
        test = np.sort(folds.test(fold))
        for rows in np.array_split(test, 1 + len(test) // CHUNK_ROWS):
            predicted[rows] = model.predict(examples.take(rows))
            done += len(rows)
            yield done / len(predicted)
    return predicted


def _resolution(y: Floats) -> float:
    """The least error worth the name, which matters where many residuals are next to nothing."""
    spread = weights.untied_spread(y - np.median(y), weights.UNWEIGHTED)
    # A rating or a count is often off by one step, and that must not look suspect.
    values, counts = np.unique(y, return_counts=True)
    is_common = counts >= COMMON_VALUE
    is_stepped = is_common.sum() > 1 and counts[is_common].sum() > len(y) / 2
    step = float(np.diff(values[is_common]).min()) if is_stepped else 0.0
    return max(LEAST_SPREAD_SHARE * spread, LEAST_STEP_SHARE * step)
