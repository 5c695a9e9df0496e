"""Finding rows whose target is far from what the other rows lead one to expect."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from gbviz.arrays import Mask
from gbviz.core.losses import Huber, Tukey
from gbviz.data.codes import find_codes
from gbviz.data.dataset import Dataset
from gbviz.errors import InputError
from gbviz.models.examples import Examples
from gbviz.models.settings import Settings
from gbviz.models.tasks import task_for
from gbviz.studies.folds import FOLDS, copy_units, fold_generator
from gbviz.studies.inputs import affordable_rows, as_dataset, check_learnable, tree_settings
from gbviz.studies.progress import Study, finish, part
from gbviz.studies.suspects.causes import find_causes
from gbviz.studies.suspects.expectations import Folds, expectations, zero_chances
from gbviz.studies.suspects.hints import CODE, hints
from gbviz.studies.suspects.labels import class_chances
from gbviz.studies.suspects.scoring import THRESHOLD as THRESHOLD
from gbviz.studies.suspects.scoring import with_zeros

ORDINARY_ZEROS = 0.1  # zeros are no mistake if rows like those that hold them are 0 so often
SCREEN_RATE = 0.2  # the least learning rate of the first pass, which need only be rough
MAIN_FEATURES = 5


def find_suspects(
    X: Any,
    y: Any,
    *,
    task: str = "auto",
    engine: str = "gbviz",
    learning_rate: float = 0.1,
    max_depth: int | None = 3,
    min_samples_leaf: int = 5,
    random_state: int | None = 0,
) -> pd.DataFrame:
    """Scores each row by how far its target lies from a robust fit that never saw it or a copy.

    The arguments are those of `compare_losses`. The result has X's rows and index, and columns

    observed, expected, residual : the target, its out-of-fold prediction, and their difference
    score : the residual's size, in standard deviations of the errors of rows like this one,
        which are widened if they have a long tail. A shortfall in an amount counts for more.
    suspect : whether the score is above 4
    hint : for a suspect, the slip, factor, zero or code for "missing" that explains it, or ""
    cause : a label that suspects with one cause share, or ""

    `.attrs["causes"]` has a sentence for each cause, the largest first.
    """
    dataset = as_dataset(X, y, task)
    kind = task_for(dataset.classes)
    settings = Settings(
        task=kind,
        loss=kind.baseline,
        engine=engine,
        learning_rate=learning_rate,
        max_depth=max_depth,
        min_samples_leaf=min_samples_leaf,
        random_state=random_state,
    )
    suspects = finish(suspects_study(dataset, settings))
    return suspects.set_axis(X.index) if isinstance(X, pd.DataFrame) else suspects


def suspects_study(dataset: Dataset, settings: Settings) -> Study[pd.DataFrame]:
    """As `find_suspects`, with `line` where it is known.

    `.attrs["notes"]` states any sampling, and `.attrs["features"]` weighs the main features.
    """
    check_learnable(dataset, settings.task, "Finding suspect rows")
    codes = [code.value for code in find_codes(dataset) if code.in_target]
    coded = np.isin(dataset.target, codes)
    # A copy in another fold would give its row away, so only the first is fitted and scored.
    units = copy_units(dataset.features, dataset.target)
    firsts = np.unique(units, return_index=True)[1]
    distinct = dataset.take(firsts) if len(firsts) < len(dataset) else dataset
    if dataset.classes:
        folds = Folds.deal(
            settings.task.strata(distinct.target),
            affordable_rows(dataset),
            fold_generator(settings.random_state),
        )
        p, importances = yield from class_chances(
            Examples.of(distinct.features, distinct.target), tree_settings(settings), folds
        )
        p = p[:, units]
        own = p[dataset.target.astype(int), np.arange(len(dataset))]
        found = pd.DataFrame(
            {
                "observed": dataset.labels,
                "expected": dataset.named(p.argmax(axis=0)),
                "residual": 1 - own,
                "score": -np.log2(own),
                "suspect": own < 2**-THRESHOLD,
                "hint": "",
                "cause": "",
            }
        )
        if dataset.lines is not None:
            found.insert(0, "line", dataset.lines)
        main = pd.Series(importances, dataset.features.columns).nlargest(MAIN_FEATURES)
        found.attrs = {"causes": (), "notes": (), "features": main.to_dict()}
        return found
    scored = yield from _scored(distinct, ~coded[firsts], settings)
    score, expected, amount, deviation = scored.to_numpy()[units].T

    y, suspect = dataset.target, (score > THRESHOLD) & ~coded
    hint, cause = hints(y, amount, deviation, suspect), np.full(len(y), "", dtype=object)
    causes = find_causes(dataset, amount, suspect, firsts[~coded[firsts]])
    for each in causes:
        cause[each.rows] = each.label
        for row in np.flatnonzero(each.rows & (hint == "")) if each.factor else ():
            hint[row] = f"shared factor: {y[row] / each.factor:.6g}?"
    hint[coded] = cause[coded] = CODE
    suspects = pd.DataFrame(
        {
            "observed": y,
            "expected": expected,
            "residual": settings.task.residual(y, expected),
            "score": np.where(coded, max(score.max(), THRESHOLD) + 1, score),
            "suspect": suspect | coded,
            "hint": hint.tolist(),
            "cause": cause.tolist(),
        }
    )
    if dataset.lines is not None:
        suspects.insert(0, "line", dataset.lines)
    total = f"of the {(suspect | coded).sum():,} suspects"
    sentences = tuple(f"{each.rows.sum():,} {total} {each.phrase}." for each in causes)
    suspects.attrs = scored.attrs | {"causes": sentences}
    return suspects


def _scored(dataset: Dataset, known: Mask, settings: Settings) -> Study[pd.DataFrame]:
    """Each row's score, expected value, and expected value if it is not 0, with its deviation."""
    if known.sum() < FOLDS:
        raise InputError(
            f"Finding suspect rows needs at least {FOLDS} different rows whose target is no code "
            f'for "missing", not {known.sum()}.'
        )
    sign = -1 if (dataset.target[known] <= 0).all() else 1  # debits are amounts too
    y, most_rows = sign * dataset.target, affordable_rows(dataset)
    examples, zeros = Examples.of(dataset.features, y), known & (y == 0)
    folds = Folds.deal(2 * ~known + zeros, most_rows, fold_generator(settings.random_state))
    settings = replace(tree_settings(settings), delta="auto")

    # Ordinary zeros would drag down both the expected amounts and their errors' size.
    judged, chance = known, None
    if min(zeros.sum(), (known & ~zeros).sum() / 2) >= FOLDS:
        chances = yield from part(zero_chances(examples, folds, known), 0, 0.05)
        if chances[zeros].mean() > ORDINARY_ZEROS:
            judged, chance = known & ~zeros, chances

    # Tukey's loss shrugs off even many gross errors, but also real rows that it has yet to learn.
    # So it only screens the rows, and Huber's loss, which heeds all that remain, has the last word.
    # Logarithms would draw gross errors in among the good rows, so the screen does without.
    screen = replace(
        settings, loss=Tukey.name, learning_rate=max(settings.learning_rate, SCREEN_RATE)
    )
    trusted = known
    for fit, start, stop in ((screen, 0.05, 0.4), (replace(settings, loss=Huber.name), 0.4, 1)):
        study = expectations(examples, fit, folds, trusted, judged, logs=fit is not screen)
        expectation, importances = yield from part(study, start, stop)
        score = expectation.scores(y, judged)
        trusted = judged & (score <= max(THRESHOLD, np.median(score[judged])))  # at least half

    expected = amount = sign * expectation.value
    if chance is not None:
        score = with_zeros(score, y, expectation, chance)
        expected = np.where(chance > 1 / 2, 0, amount)
    scored = pd.DataFrame(np.column_stack([score, expected, amount, expectation.deviation]))
    sampling = f"Every row was scored, by models fitted to random samples of {most_rows:,} rows."
    scored.attrs["notes"] = (sampling,) if len(y) - len(y) // FOLDS > most_rows else ()
    main = pd.Series(importances, dataset.features.columns).nlargest(MAIN_FEATURES)
    scored.attrs["features"] = main.to_dict()
    return scored
