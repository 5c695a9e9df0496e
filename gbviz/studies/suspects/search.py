"""Finding rows whose target is far from what the other rows lead one to expect."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from gbviz.arrays import Floats, Ints, Mask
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
from gbviz.studies.suspects.causes import Cause, find_causes, find_class_causes
from gbviz.studies.suspects.expectations import Folds, class_chances, expectations, zero_chances
from gbviz.studies.suspects.hints import CODE, hints
from gbviz.studies.suspects.labels import class_scores, own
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

    For classes, `observed` and `expected` are the given and the likeliest class, `residual` is the
    probability of all but the given one, and a score above 4 means more likely wrong than right.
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
    if (known := (~coded[firsts]).sum()) < FOLDS:
        raise InputError(
            f"Finding suspect rows needs at least {FOLDS} different rows whose target is no code "
            f'for "missing", not {known}.'
        )
    judge = _judged_classes if dataset.classes else _judged_amounts
    found = yield from judge(dataset, tree_settings(settings), firsts, units, coded)

    cause, suspect = np.full(len(dataset), "", dtype=object), (found.score > THRESHOLD) | coded
    for each in found.causes:
        cause[each.rows] = each.label
    found.hint[coded] = cause[coded] = CODE
    suspects = pd.DataFrame(
        {
            "observed": dataset.labels,
            "expected": dataset.named(found.expected),
            "residual": found.residual,
            "score": np.where(coded, max(found.score.max(), THRESHOLD) + 1, found.score),
            "suspect": suspect,
            "hint": found.hint.tolist(),
            "cause": cause.tolist(),
        }
    )
    if dataset.lines is not None:
        suspects.insert(0, "line", dataset.lines)
    total, most_rows = f"of the {suspect.sum():,} suspects", affordable_rows(dataset)
    sampling = f"Every row was scored, by models fitted to random samples of {most_rows:,} rows."
    main = pd.Series(found.importances, dataset.features.columns).nlargest(MAIN_FEATURES)
    suspects.attrs = {
        "notes": (sampling,) if len(firsts) - len(firsts) // FOLDS > most_rows else (),
        "features": main.to_dict(),
        "causes": tuple(f"{each.rows.sum():,} {total} {each.phrase}." for each in found.causes),
        "classes": dataset.classes,
    }
    return suspects


class _Findings(NamedTuple):
    expected: Floats
    residual: Floats
    score: Floats
    hint: NDArray[np.object_]
    causes: list[Cause]
    importances: Floats


def _judged_classes(
    dataset: Dataset, settings: Settings, firsts: Ints, units: Ints, coded: Mask
) -> Study[_Findings]:
    y, rng = settings.task.strata(dataset.target), fold_generator(settings.random_state)
    examples = Examples.of(dataset.features.take(firsts), dataset.target[firsts])
    folds = Folds.deal(y[firsts], affordable_rows(dataset), rng)
    p, importances = yield from class_chances(examples, settings, folds)
    p, scores = (each[:, units] for each in class_scores(p, y[firsts]))
    expected, no_hints = p.argmax(axis=0), np.full(len(y), "", dtype=object)
    # Honest suspects crowd where classes meet, so the features that draw that line are no cause.
    others = replace(dataset, features=dataset.features.loc[:, importances < importances.mean()])
    causes = find_class_causes(others, expected, scores > THRESHOLD, firsts)
    return _Findings(expected * 1.0, 1 - own(p, y), own(scores, y), no_hints, causes, importances)


def _judged_amounts(
    dataset: Dataset, settings: Settings, firsts: Ints, units: Ints, coded: Mask
) -> Study[_Findings]:
    distinct = dataset.take(firsts) if len(firsts) < len(dataset) else dataset
    scored, importances = yield from _scored(distinct, ~coded[firsts], settings)
    score, expected, amount, deviation = scored[units].T
    y, suspect = dataset.target, (score > THRESHOLD) & ~coded
    hint = hints(y, amount, deviation, suspect)
    causes = find_causes(dataset, amount, suspect, firsts[~coded[firsts]])
    for each in causes:
        for row in np.flatnonzero(each.rows & (hint == "")) if each.factor else ():
            hint[row] = f"shared factor: {y[row] / each.factor:.6g}?"
    return _Findings(expected, y - expected, score, hint, causes, importances)


def _scored(dataset: Dataset, known: Mask, settings: Settings) -> Study[tuple[Floats, Floats]]:
    """Columns of score, expected value, that if it is not 0, and its deviation; importances."""
    sign = -1 if (dataset.target[known] <= 0).all() else 1  # debits are amounts too
    y, most_rows = sign * dataset.target, affordable_rows(dataset)
    examples, zeros = Examples.of(dataset.features, y), known & (y == 0)
    folds = Folds.deal(2 * ~known + zeros, most_rows, fold_generator(settings.random_state))
    settings = replace(settings, delta="auto")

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
    return np.column_stack([score, expected, amount, expectation.deviation]), importances
