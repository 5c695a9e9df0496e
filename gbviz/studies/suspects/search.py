"""Finding rows whose target is far from what the other rows lead one to expect."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from gbviz.arrays import Floats, Ints, Mask
from gbviz.core.links import of_each_class
from gbviz.core.losses import Huber, Tukey
from gbviz.data.codes import find_codes
from gbviz.data.dataset import Dataset
from gbviz.errors import InputError
from gbviz.models.examples import Examples
from gbviz.models.model import Model
from gbviz.models.settings import Settings
from gbviz.models.tasks import task_for
from gbviz.studies.folds import FOLDS, copy_units, fold_generator
from gbviz.studies.inputs import affordable_rows, check_learnable, tree_settings
from gbviz.studies.progress import Study, finish, part
from gbviz.studies.suspects.batch import lined_up
from gbviz.studies.suspects.causes import Cause, batch_cause, find_causes, find_class_causes
from gbviz.studies.suspects.expectations import Folds, cross_fitted, expect, narrow, zero_chances
from gbviz.studies.suspects.hints import CODE, UNSEEN, hints
from gbviz.studies.suspects.labels import class_scores, own
from gbviz.studies.suspects.scoring import LEAST_FACTOR, with_zeros
from gbviz.studies.suspects.scoring import THRESHOLD as THRESHOLD

ORDINARY_ZEROS = 0.1  # zeros are no mistake if rows like those that hold them are 0 so often
SCREEN_RATE = 0.2  # the least learning rate of the first pass, which need only be rough
MAIN_FEATURES = 5
COLUMNS = ("observed", "expected", "residual", "score", "suspect", "hint", "cause")
FEWEST_ALONE = 10  # rows, to show the size of their own misses
SAMPLING = "Every row was scored, by models fitted to random samples of {:,} rows."
ADD_REFERENCE = "Give earlier rows too (--reference, reference=)."
ALONE = "Without a reference, these rows' own scatter has to show how far the model usually misses"


def find_suspects(
    X: Any,
    y: Any,
    *,
    reference: tuple[Any, Any] | None = None,
    model: Any = None,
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
    With `reference=(X_old, y_old)`, only those rows are learned from. With `model`, a fitted one
    or its file as for `watch`, that model gives `expected`.
    """
    dataset, old, fitted = lined_up(X, y, reference, model, task)
    settings = Settings(
        engine=engine,
        learning_rate=learning_rate,
        max_depth=max_depth,
        min_samples_leaf=min_samples_leaf,
        random_state=random_state,
    )
    suspects = finish(suspects_study(dataset, settings, old, fitted))
    return suspects.set_axis(X.index) if isinstance(X, pd.DataFrame) else suspects


def suspects_study(
    dataset: Dataset, settings: Settings, old: Dataset | None = None, model: Model | None = None
) -> Study[pd.DataFrame]:
    """As `find_suspects`, with `line` where it is known.

    `.attrs["notes"]` states any caveats, and `.attrs["features"]` weighs the main features.
    """
    task, taught, learns = task_for(dataset.classes), old or dataset, bool(old or not model)
    settings = tree_settings(replace(settings, task=task, loss=task.baseline))
    if learns:
        check_learnable(taught, task, "A reference" if old else "Finding suspect rows")
    elif len(dataset) < FEWEST_ALONE or not (task.classes or np.ptp(dataset.target)):
        raise InputError(f"{ALONE}, which takes {FEWEST_ALONE} varied rows. {ADD_REFERENCE}")
    notes = [] if learns else [f"{ALONE}, so they must be new to it. {ADD_REFERENCE}"]
    codes = [code.value for code in find_codes(taught) if code.in_target]
    # A copy in another fold would give its row away, so only the first is fitted and scored.
    units = copy_units(taught.features, taught.target)
    firsts = np.unique(units, return_index=True)[1]
    if (known := ~np.isin(taught.target[firsts], codes)).sum() < FOLDS:
        raise InputError(
            f"Finding suspect rows needs at least {FOLDS} different rows whose target is no code "
            f'for "missing", not {known.sum()}.'
        )
    examples = Examples.of(features := taught.features.take(firsts), taught.target[firsts])
    rng, most_rows = fold_generator(settings.random_state), affordable_rows(dataset)
    strata = task.strata(examples.y) if task.classes else np.where(known, examples.y == 0, 2)
    folds, coded = Folds.deal(strata, most_rows, rng), np.isin(dataset.target, codes)
    if len(firsts) - len(firsts) // FOLDS > most_rows:
        notes += [SAMPLING.format(most_rows)]
    if old or model:
        values = np.vstack([examples.values, examples.encoder.encode(dataset.features)])
        examples = Examples(examples.encoder, values, np.r_[examples.y, dataset.target])
        units, firsts = np.arange(len(firsts), len(values)), np.arange(len(dataset))
        known = np.pad(known, (0, len(dataset)))
        notes += (model or examples).encoder.doubts(dataset.features)
    notes += model.warnings if model else ()
    given = np.hstack([model.predict(X) for X in (features, dataset.features)]) if model else None
    case = _Case(dataset, units, firsts, coded, examples, folds, known, given, learns)
    found = yield from (_judged_classes if dataset.classes else _judged_amounts)(case, settings)

    cause, suspect = np.full(len(dataset), "", dtype=object), (found.score > THRESHOLD) | coded
    for each in found.causes:
        cause[each.rows] = each.label
    found.hint[coded] = cause[coded] = CODE
    score = np.where(coded, max(found.score.max(), THRESHOLD) + 1, found.score)
    cells = dataset.labels, dataset.named(found.expected), found.residual, score, suspect
    columns = zip(COLUMNS, (*cells, found.hint.tolist(), cause.tolist()), strict=True)
    suspects = pd.DataFrame(dict(columns))
    if dataset.lines is not None:
        suspects.insert(0, "line", dataset.lines)
    total = f"of the {suspect.sum():,} suspects"
    causes = tuple(c.sentence or f"{c.rows.sum():,} {total} {c.phrase}." for c in found.causes)
    main = found.importances.nlargest(MAIN_FEATURES).dropna().to_dict()
    suspects.attrs = {"notes": tuple(notes), "features": main, "causes": causes}
    suspects.attrs["classes"] = dataset.classes
    return suspects


class _Case(NamedTuple):
    dataset: Dataset  # the rows to judge
    units: Ints  # the place of each among the examples
    firsts: Ints  # those that are no copies
    coded: Mask
    examples: Examples  # the old rows, and then any new ones
    folds: Folds
    known: Mask  # the examples to learn from
    given: Floats | None  # a model's predictions for the examples
    learns: bool  # false if the old rows are only the new ones again


class _Findings(NamedTuple):
    expected: Floats
    residual: Floats
    score: Floats
    hint: NDArray[np.object_]
    causes: list[Cause]
    importances: pd.Series


def _judged_classes(case: _Case, settings: Settings) -> Study[_Findings]:
    dataset, p, gains = case.dataset, case.given, np.zeros(case.dataset.features.shape[1])
    y, taught = dataset.target.astype(int), case.examples.y[case.known].astype(int)
    if p is None:
        settings = replace(settings, loss=settings.task.resistant)
        p, first = yield from cross_fitted(case.examples, settings, case.folds, case.known)
        gains = first.importances()
    both = class_scores(of_each_class(p), taught, case.given is not None)
    p, scores = (each[:, case.units] for each in both)
    expected, unseen = p.argmax(axis=0), ~np.isin(y, taught) & (case.given is None)
    scores[y[unseen], unseen] = max(own(scores, y).max(), THRESHOLD) + 1
    hint = np.where(unseen, UNSEEN, "").astype(object)
    # Honest suspects crowd where classes meet, so the features that draw that line are no cause.
    others = replace(dataset, features=dataset.features.loc[:, gains < gains.mean()])
    causes = find_class_causes(others, expected, scores > THRESHOLD, case.firsts)
    importances = pd.Series(gains, dataset.features.columns)
    return _Findings(expected * 1.0, 1 - own(p, y), own(scores, y), hint, causes, importances)


def _judged_amounts(case: _Case, settings: Settings) -> Study[_Findings]:
    scored, importances = yield from _scored(case, settings)
    score, expected, amount, deviation, ratio = scored[case.units].T
    is_batch, y = len(case.folds.order) < len(scored), case.dataset.target
    usual = scored[case.known & (scored[:, 0] <= THRESHOLD), -1]
    whole = batch_cause(ratio * ~case.coded, usual) if is_batch else None
    suspect, evidence = (score > THRESHOLD) & ~case.coded, case.firsts[~case.coded[case.firsts]]
    left = suspect & ~whole.rows if whole else suspect
    causes = find_causes(case.dataset, amount, left, evidence, usual if is_batch else None)
    if whole:
        score, causes = np.where(whole.rows, score.clip(THRESHOLD + 0.1), score), [whole, *causes]
    hint = hints(y, amount, deviation, suspect)
    for each in causes:
        for row in np.flatnonzero(each.rows & (hint == "")) if each.factor else ():
            hint[row] = f"shared factor: {y[row] / each.factor:.6g}?"
    return _Findings(expected, y - expected, score, hint, causes, importances)


def _scored(case: _Case, settings: Settings) -> Study[tuple[Floats, pd.Series]]:
    """Columns: score, expected value, that if not 0, its deviation and ratio. And importances."""
    known, folds, rate = case.known, case.folds, settings.learning_rate
    settings = replace(settings, loss=Huber.name, delta="auto")
    sign = -1 if (case.examples.y[known] <= 0).all() else 1  # debits are amounts too
    y, given = sign * case.examples.y, None if case.given is None else sign * case.given
    examples, zeros = case.examples.labelled(y), known & (y == 0)
    if given is not None and not case.learns and (rows := known & (y * given != 0)).any():
        factor = np.median(y[rows] / given[rows])  # a large one must not pass for an ordinary miss
        given[known] *= 1 if 1 / LEAST_FACTOR < factor < LEAST_FACTOR else factor

    # Ordinary zeros would drag down both the expected amounts and their errors' size.
    judged, chance = known, None
    if min(zeros.sum(), (known & ~zeros).sum() / 2) >= FOLDS:
        chances = yield from part(zero_chances(examples, folds, known), 0, 0.05)
        if chances[zeros].mean() > ORDINARY_ZEROS:
            judged, chance = known & ~zeros, chances

    # Tukey's loss shrugs off even many gross errors, but also real rows that it has yet to learn.
    # So it only screens the rows, and Huber's loss, which heeds all that remain, has the last word.
    # Logarithms would draw gross errors in among the good rows, so the screen does without.
    screen = replace(settings, loss=Tukey.name, learning_rate=max(rate, SCREEN_RATE))
    examples, trusted = narrow(examples, screen, folds, known), known
    if case.learns:
        rough, _ = yield from part(expect(examples, screen, folds, trusted, judged), 0.05, 0.3)
        score = rough.scores(y, judged)
        trusted = judged & (score <= max(THRESHOLD, np.median(score[judged])))  # at least half
    study = expect(examples, settings, folds, trusted, judged, given, case.learns)
    expectation, importances = yield from part(study, 0.3, 1)
    score = expectation.scores(y, judged)

    expected = amount = sign * (expectation.value if given is None else given)
    if chance is not None:
        score = with_zeros(score, y, expectation, chance)
        expected = np.where((chance > 1 / 2) & (given is None), 0, amount)
    ratio = np.divide(y, expectation.value, out=np.zeros(len(y)), where=expectation.value != 0)
    return np.column_stack([score, expected, amount, expectation.deviation, ratio]), importances
