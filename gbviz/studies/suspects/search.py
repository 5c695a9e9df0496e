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
from gbviz.models.encoding import Encoder
from gbviz.models.examples import Examples
from gbviz.models.settings import Settings
from gbviz.models.tasks import task_for
from gbviz.studies.folds import FOLDS, copy_units, fold_generator
from gbviz.studies.inputs import affordable_rows, as_dataset, check_learnable, tree_settings
from gbviz.studies.progress import Study, finish, part
from gbviz.studies.suspects.batch import Batch, lined_up
from gbviz.studies.suspects.causes import (
    LEAST_FACTOR,
    Cause,
    batch_cause,
    find_causes,
    find_class_causes,
    ratio_spread,
)
from gbviz.studies.suspects.expectations import (
    Folds,
    class_chances,
    expectations,
    telling_features,
    zero_chances,
)
from gbviz.studies.suspects.hints import CODE, UNSEEN, hints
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

    With `reference=(X_old, y_old)`, the rows are new, and only the old ones are learned from.
    With `model`, a fitted one or its file as for `watch`, that model gives `expected`. Without a
    reference too, the rows' own scatter must show how far it usually misses.
    """
    is_plain = reference is None and model is None
    dataset, batch = (
        (as_dataset(X, y, task), None) if is_plain else lined_up(X, y, reference, model, task)
    )
    settings = Settings(
        engine=engine,
        learning_rate=learning_rate,
        max_depth=max_depth,
        min_samples_leaf=min_samples_leaf,
        random_state=random_state,
    )
    suspects = finish(suspects_study(dataset, settings, batch))
    return suspects.set_axis(X.index) if isinstance(X, pd.DataFrame) else suspects


def suspects_study(
    dataset: Dataset, settings: Settings, batch: Batch | None = None
) -> Study[pd.DataFrame]:
    """As `find_suspects`, with `line` where it is known. It judges the batch, if there is one.

    `.attrs["notes"]` states any sampling, and `.attrs["features"]` weighs the main features.
    """
    task = task_for(dataset.classes)
    settings = tree_settings(replace(settings, task=task, loss=task.baseline))
    if not (batch and batch.is_alone):
        check_learnable(dataset, task, "A reference" if batch else "Finding suspect rows")
    codes = [code.value for code in find_codes(dataset) if code.in_target]
    # A copy in another fold would give its row away, so only the first is fitted and scored.
    units = copy_units(dataset.features, dataset.target)
    firsts = np.unique(units, return_index=True)[1]
    if (known := ~np.isin(dataset.target[firsts], codes)).sum() < FOLDS:
        raise InputError(
            f"Finding suspect rows needs at least {FOLDS} different rows whose target is no code "
            f'for "missing", not {known.sum()}.'
        )
    examples = Examples.of(dataset.features.take(firsts), dataset.target[firsts])
    old, most_rows, given, notes = len(firsts), affordable_rows(dataset), None, list[str]()
    if old - old // FOLDS > most_rows:
        notes = [f"Every row was scored, by models fitted to random samples of {most_rows:,} rows."]
    if batch:
        given = batch.predicted and np.hstack([batch.predicted[0][..., firsts], batch.predicted[1]])
        dataset, encoder = batch.rows, examples.encoder
        values = np.vstack([examples.values, encoder.encode(dataset.features)])
        examples = Examples(encoder, values, np.r_[examples.y, dataset.target])
        firsts, known = np.arange(len(dataset)), np.r_[known, np.zeros(len(dataset), dtype=bool)]
        units, notes = old + firsts, [*notes, *batch.notes, *encoder.doubts(dataset.features)]
    coded, learns = np.isin(dataset.target, codes), not (batch and batch.is_alone)
    case = _Case(dataset, units, firsts, coded, examples, old, known, given, learns)
    found = yield from (_judged_classes if dataset.classes else _judged_amounts)(case, settings)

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
    total = f"of the {suspect.sum():,} suspects"
    main = pd.Series(found.importances, dataset.features.columns).nlargest(MAIN_FEATURES)
    suspects.attrs = {
        "notes": tuple(notes),
        "features": main.to_dict(),
        "causes": tuple(
            c.sentence or f"{c.rows.sum():,} {total} {c.phrase}." for c in found.causes
        ),
        "classes": dataset.classes,
    }
    return suspects


class _Case(NamedTuple):
    dataset: Dataset  # the rows to judge
    units: Ints  # the place of each among the examples
    firsts: Ints  # those that are no copies
    coded: Mask
    examples: Examples  # the old rows, and then any new ones
    old: int
    known: Mask  # the examples to learn from
    given: Floats | None  # a model's predictions for the examples
    learns: bool  # false if the old rows are only the new ones again


class _Findings(NamedTuple):
    expected: Floats
    residual: Floats
    score: Floats
    hint: NDArray[np.object_]
    causes: list[Cause]
    importances: Floats


def _judged_classes(case: _Case, settings: Settings) -> Study[_Findings]:
    dataset, p, importances = case.dataset, case.given, np.zeros(case.dataset.features.shape[1])
    y, taught = dataset.target.astype(int), case.examples.y[: case.old].astype(int)
    if p is None:
        folds = Folds.deal(taught, affordable_rows(dataset), fold_generator(settings.random_state))
        p, importances = yield from class_chances(case.examples, settings, folds)
    both = class_scores(of_each_class(p), taught, case.given is not None)
    p, scores = (each[:, case.units] for each in both)
    expected, unseen = p.argmax(axis=0), ~np.isin(y, taught) & (case.given is None)
    scores[y[unseen], unseen] = max(own(scores, y).max(), THRESHOLD) + 1
    hint = np.where(unseen, UNSEEN, "").astype(object)
    # Honest suspects crowd where classes meet, so the features that draw that line are no cause.
    others = replace(dataset, features=dataset.features.loc[:, importances < importances.mean()])
    causes = find_class_causes(others, expected, scores > THRESHOLD, case.firsts)
    return _Findings(expected * 1.0, 1 - own(p, y), own(scores, y), hint, causes, importances)


def _judged_amounts(case: _Case, settings: Settings) -> Study[_Findings]:
    scored, importances = yield from _scored(case, settings)
    score, expected, amount, deviation, ratio = scored[case.units].T
    y, causes, spread = case.dataset.target, list[Cause](), 0.0
    if case.old < len(scored):
        spread = ratio_spread(scored[case.known & (scored[:, 0] <= THRESHOLD), -1])
        if whole := batch_cause(np.where(case.coded, 0, ratio), spread):
            score, causes = np.where(whole.rows, score.clip(THRESHOLD + 0.1), score), [whole]
    suspect = (score > THRESHOLD) & ~case.coded
    left = suspect & ~causes[0].rows if causes else suspect
    hint = hints(y, amount, deviation, suspect)
    causes += find_causes(case.dataset, amount, left, case.firsts[~case.coded[case.firsts]], spread)
    for each in causes:
        for row in np.flatnonzero(each.rows & (hint == "")) if each.factor else ():
            hint[row] = f"shared factor: {y[row] / each.factor:.6g}?"
    return _Findings(expected, y - expected, score, hint, causes, importances)


def _scored(case: _Case, settings: Settings) -> Study[tuple[Floats, Floats]]:
    """Columns: score, expected value, that if not 0, its deviation and ratio. And importances."""
    known, examples = case.known, case.examples
    sign = -1 if (examples.y[known] <= 0).all() else 1  # debits are amounts too
    y, given = sign * examples.y, None if case.given is None else sign * case.given
    if given is not None and not case.learns:
        given[known] = _levelled(given[known], y[known])
    examples, zeros, rng = (
        examples.labelled(y),
        known & (y == 0),
        fold_generator(settings.random_state),
    )
    folds = Folds.deal((2 * ~known + zeros)[: case.old], affordable_rows(case.dataset), rng)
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
    kept = telling_features(examples, screen, folds.train(0, known))
    encoder = Encoder(tuple(examples.encoder.columns[at] for at in kept))
    examples, trusted = Examples(encoder, examples.values[:, kept], y), known
    if case.learns:
        study = expectations(examples, screen, folds, trusted, judged, is_rough=True)
        score = (yield from part(study, 0.05, 0.3))[0].scores(y, judged)
        trusted = judged & (score <= max(THRESHOLD, np.median(score[judged])))  # at least half
    last, importances = replace(settings, loss=Huber.name), np.zeros(case.dataset.features.shape[1])
    study = expectations(examples, last, folds, trusted, judged, given=given, learns=case.learns)
    expectation, importances[kept] = yield from part(study, 0.3, 1)
    score = expectation.scores(y, judged)

    expected = amount = sign * (expectation.value if given is None else given)
    if chance is not None:
        score = with_zeros(score, y, expectation, chance)
        expected = np.where((chance > 1 / 2) & (given is None), 0, amount)
    ratio = np.divide(y, expectation.value, out=np.zeros(len(y)), where=expectation.value != 0)
    return np.column_stack([score, expected, amount, expectation.deviation, ratio]), importances


def _levelled(predicted: Floats, y: Floats) -> Floats:
    """Without a large factor that all the misses share, so that it cannot pass for ordinary."""
    alike = predicted * y != 0
    factor = np.median(y[alike] / predicted[alike]) if alike.any() else 1.0
    return predicted if 1 / LEAST_FACTOR < factor < LEAST_FACTOR else predicted * factor
