"""Each row's expected value and score, and what explains the suspects."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from gbviz.arrays import Floats, Mask
from gbviz.core import weights
from gbviz.core.links import of_each_class
from gbviz.core.losses import Huber, Tukey
from gbviz.models.settings import Settings
from gbviz.studies.folds import FOLDS
from gbviz.studies.progress import Study, part
from gbviz.studies.stopping import MAX_ROUNDS
from gbviz.studies.suspects.case import Case
from gbviz.studies.suspects.causes import Cause, batch_cause, find_causes, find_class_causes
from gbviz.studies.suspects.expectations import (
    QUICK_RATE,
    expect,
    narrow,
    out_of_fold,
    zero_chances,
)
from gbviz.studies.suspects.hints import UNSEEN, hints
from gbviz.studies.suspects.labels import class_scores, own
from gbviz.studies.suspects.mistakes import beyond_the_tail
from gbviz.studies.suspects.scoring import LEAST_FACTOR, THRESHOLD, with_zeros

ORDINARY_ZEROS = 0.1  # zeros are no mistake if rows like those that hold them are 0 so often
SURELY_FLIPPED = THRESHOLD * np.log2(1 + 4)  # the score at odds of four to one


class Findings(NamedTuple):
    expected: Floats
    residual: Floats
    score: Floats
    mistake: Mask
    hint: NDArray[np.object_]
    causes: list[Cause]
    importances: pd.Series


def judged_classes(case: Case, settings: Settings) -> Study[Findings]:
    dataset, gains = case.dataset, np.zeros(case.dataset.features.shape[1])
    y, taught = dataset.target.astype(int), case.examples.y[case.known].astype(int)
    if case.given is None:
        p, plain_p, gains = yield from _class_probabilities(case, settings)
    else:
        p = plain_p = case.given
    found = class_scores(of_each_class(p), of_each_class(plain_p), taught, case.given is not None)
    p, scores = found.probabilities[:, case.units], found.scores[:, case.units]
    expected = p.argmax(axis=0)
    unseen = ~np.isin(y, taught) & (case.given is None)
    scores[y[unseen], unseen] = max(own(scores, y).max(), THRESHOLD) + 1
    hint = np.where(unseen, UNSEEN, "").astype(object)
    # Honest suspects crowd where classes meet, so the features that draw that line are no cause.
    others = replace(dataset, features=dataset.features.loc[:, gains < gains.mean()])
    causes = find_class_causes(others, expected, scores > THRESHOLD, case.firsts)
    importances = pd.Series(gains, dataset.features.columns)
    score = own(scores, y)
    mistake = (score > SURELY_FLIPPED) & found.may_be_mistaken[y] & ~unseen
    return Findings(expected * 1.0, 1 - own(p, y), score, mistake, hint, causes, importances)


def _class_probabilities(case: Case, settings: Settings) -> Study[tuple[Floats, Floats, Floats]]:
    """By a fit that resists flips, and by a plain one; and the features' importances.

    As with amounts, the first fit screens out doubtful rows, which the second then never learns.
    """
    examples, old, task = case.examples, case.old_rows, settings.task
    plain = yield from part(out_of_fold(examples, settings, old, case.known, MAX_ROUNDS), 0, 0.6)
    y, p = examples.y.astype(int), of_each_class(plain.predicted)
    is_doubtful = own(class_scores(p, p, y[case.known]).scores, y) > THRESHOLD / 2
    # A class that is mostly doubted has only not been learned yet.
    doubted = pd.Series(is_doubtful[case.known]).groupby(y[case.known]).mean()
    trusted = case.known & (~is_doubtful | np.isin(y, doubted.index[doubted > 1 / 2]))
    study = out_of_fold(examples, replace(settings, loss=task.resistant), old, trusted)
    resistant = yield from part(study, 0.6, 1)
    return resistant.predicted, plain.predicted, resistant.importances


def judged_amounts(case: Case, settings: Settings) -> Study[Findings]:
    scored, importances = yield from _scored(case, settings)
    score, expected, amount, deviation, ratio = (each[case.units] for each in scored)
    usual = whole = None
    if case.old_rows.count < len(scored.score):  # a batch of new rows, which may all be off
        usual = scored.ratio[case.known & (scored.score <= THRESHOLD)]
        whole = batch_cause(ratio * ~case.coded, usual)
    suspect = (score > THRESHOLD) & ~case.coded
    evidence = case.firsts[~case.coded[case.firsts]]
    left = suspect & ~whole.rows if whole else suspect
    mistake = np.zeros(len(score), bool)
    mistake[evidence] = beyond_the_tail(score[evidence], scored.score[case.known])
    mistake = np.isin(case.units, case.units[mistake]) & suspect  # with their copies
    # Near 0, a miss of the usual size is a large ratio.
    usual_miss = weights.robust_scale(
        (case.examples.y - scored.expected)[case.known], weights.UNWEIGHTED
    )
    mistake &= np.abs(case.dataset.target - expected) > THRESHOLD / 2 * usual_miss

    # Honest suspects crowd at the ends of the features that matter, and at some common ratio.
    no_evidence = None, *importances.index[importances >= importances.mean()]
    causes = [
        cause
        for cause in find_causes(case.dataset, amount, left, evidence, usual)
        if mistake[cause.rows].mean() > 1 / 2 or cause.place not in no_evidence
    ]
    if whole:
        score = np.where(whole.rows, score.clip(THRESHOLD + 0.1), score)
        mistake |= whole.rows
        causes.insert(0, whole)
    y = case.dataset.target
    hint = hints(y, amount, deviation, mistake)
    for cause in causes:
        if mistake[cause.rows].mean() > 1 / 2:
            mistake |= cause.rows
        for row in np.flatnonzero(cause.rows):
            if cause.shift:
                hint[row] = f"shared shift: {y[row] - cause.shift:.6g}?"
            elif cause.factor and not hint[row]:
                hint[row] = f"shared factor: {y[row] / cause.factor:.6g}?"
    return Findings(expected, y - expected, score, mistake, hint, causes, importances)


class _Scored(NamedTuple):
    score: Floats
    expected: Floats
    amount: Floats  # what to expect if it is not 0
    deviation: Floats  # of that
    ratio: Floats  # of the observed value to that


def _scored(case: Case, settings: Settings) -> Study[tuple[_Scored, pd.Series]]:
    """All the examples, and the features' importances."""
    known, old = case.known, case.old_rows
    settings = replace(settings, loss=Huber.name, delta="auto")
    sign = -1 if (case.examples.y[known] <= 0).all() else 1  # debits are amounts too
    y = sign * case.examples.y
    examples = case.examples.labelled(y)
    given = None if case.given is None else sign * case.given
    if given is not None and not case.learns and (rows := known & (y * given != 0)).any():
        factor = np.median(y[rows] / given[rows])  # a large one must not pass for an ordinary miss
        if not 1 / LEAST_FACTOR < factor < LEAST_FACTOR:
            given[known] *= factor

    # Ordinary zeros would drag down both the expected amounts and their errors' size.
    zeros = known & (y == 0)
    judged, chance = known, None
    if min(zeros.sum(), (known & ~zeros).sum() / 2) >= FOLDS:
        chances = yield from part(zero_chances(examples, old, known), 0, 0.05)
        if chances[zeros].mean() > ORDINARY_ZEROS:
            judged, chance = known & ~zeros, chances

    # Tukey's loss shrugs off even many gross errors, but also real rows that it has yet to learn.
    # So it only screens the rows, and Huber's loss, which heeds all that remain, has the last word.
    # Logarithms would draw gross errors in among the good rows, so the screen does without.
    rate = max(settings.learning_rate, QUICK_RATE)
    screen = replace(settings, loss=Tukey.name, learning_rate=rate)
    examples = narrow(examples, screen, old, known)
    trusted = known
    if case.learns:
        rough, _ = yield from part(expect(examples, screen, old, trusted, judged), 0.05, 0.3)
        score = rough.scores(y, judged)
        trusted = judged & (score <= max(THRESHOLD, np.median(score[judged])))  # at least half
    study = expect(examples, settings, old, trusted, judged, given, case.learns)
    expectation, importances = yield from part(study, 0.3, 1)
    score = expectation.scores(y, judged)

    expected = amount = sign * (expectation.value if given is None else given)
    if chance is not None:
        score = with_zeros(score, y, expectation, chance)
        expected = np.where((chance > 1 / 2) & (given is None), 0, amount)
    ratio = np.divide(y, expectation.value, out=np.zeros(len(y)), where=expectation.value != 0)
    return _Scored(score, expected, amount, expectation.deviation, ratio), importances
