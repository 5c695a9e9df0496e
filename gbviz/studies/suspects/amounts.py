"""Finds the rows whose amount looks wrong."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from gbviz.arrays import Floats, Ints, Mask
from gbviz.core import weights
from gbviz.core.losses import Huber, Tukey
from gbviz.models.settings import Settings
from gbviz.studies.folds import FOLDS
from gbviz.studies.progress import Study, part
from gbviz.studies.suspects.causes import Cause, batch_cause, find_causes
from gbviz.studies.suspects.expectations import (
    QUICK_RATE,
    learn_expectation,
    with_main_features,
    zero_chances,
)
from gbviz.studies.suspects.findings import Findings
from gbviz.studies.suspects.hints import hints
from gbviz.studies.suspects.mistakes import beyond_the_tail
from gbviz.studies.suspects.scoring import LEAST_FACTOR, THRESHOLD, with_zeros
from gbviz.studies.suspects.search_data import SearchData

ORDINARY_ZEROS = 0.1  # zeros are no mistake if rows like those that hold them are 0 so often
# A mistake misses by so many robust standard deviations of all misses, whatever its score.
LEAST_MISTAKE = THRESHOLD / 2
ZEROS_END, SCREEN_END = 0.05, 0.3  # of the work


class _ExampleScores(NamedTuple):
    """For each example, old or new: its score, and what was expected of it."""

    score: Floats
    expected: Floats
    amount: Floats  # what to expect if it is not 0
    deviation: Floats  # of that
    ratio: Floats  # of the observed value to that


def judge_amounts(data: SearchData, settings: Settings) -> Study[Findings]:
    """Scores each amount by how far it is from the expected one, and picks out the mistakes."""
    scored, importances = yield from _score_examples(data, settings)
    score, expected, amount, deviation, ratio = (each[data.positions] for each in scored)
    usual = whole_batch = None
    if data.old_rows.count < len(scored.score):  # a batch of new rows, which may all be off
        usual = scored.ratio[data.known & (scored.score <= THRESHOLD)]
        whole_batch = batch_cause(ratio * ~data.is_code, usual)
    suspect = (score > THRESHOLD) & ~data.is_code
    evidence = data.originals[~data.is_code[data.originals]]
    unexplained = suspect & ~whole_batch.rows if whole_batch else suspect
    mistake = _mistakes(data, scored, evidence) & suspect

    # Honest suspects crowd at the ends of the features that matter, and at some common ratio.
    no_evidence = None, *importances.index[importances >= importances.mean()]
    causes = [
        cause
        for cause in find_causes(data.dataset, amount, unexplained, evidence, usual)
        if mistake[cause.rows].mean() > 1 / 2 or cause.place not in no_evidence
    ]
    if whole_batch:
        score = np.where(whole_batch.rows, score.clip(THRESHOLD + 0.1), score)
        mistake |= whole_batch.rows
        causes.insert(0, whole_batch)
    y = data.dataset.target
    for cause in causes:
        if mistake[cause.rows].mean() > 1 / 2:
            mistake |= cause.rows
    hint = hints(y, amount, deviation, mistake)
    for cause in causes:
        _add_hints(hint, cause, y)
    return Findings(expected, y - expected, score, mistake, hint, causes, importances)


def _mistakes(data: SearchData, scored: _ExampleScores, evidence: Ints) -> Mask:
    """The rows that lie beyond the honest tail of the scores, with their copies."""
    score, expected = scored.score[data.positions], scored.expected[data.positions]
    is_beyond = beyond_the_tail(score[evidence], scored.score[data.known])
    mistake = np.isin(data.positions, data.positions[evidence[is_beyond]])
    # Near 0, a miss of the usual size is a large ratio.
    misses = (data.examples.y - scored.expected)[data.known]
    usual_miss = weights.robust_scale(misses, weights.UNWEIGHTED)
    return mistake & (np.abs(data.dataset.target - expected) > LEAST_MISTAKE * usual_miss)


def _add_hints(hint: NDArray[np.object_], cause: Cause, y: Floats) -> None:
    """Writes into `hint` what the cause's rows would hold without its shift or factor."""
    for row in np.flatnonzero(cause.rows):
        if cause.shift:
            hint[row] = f"shared shift: {y[row] - cause.shift:.6g}?"
        elif cause.factor and not hint[row]:
            hint[row] = f"shared factor: {y[row] / cause.factor:.6g}?"


def _score_examples(
    data: SearchData, settings: Settings
) -> Study[tuple[_ExampleScores, pd.Series]]:
    """Scores every example against robust out-of-fold fits, and weighs the features."""
    known, old = data.known, data.old_rows
    settings = replace(settings, loss=Huber.name, delta="auto")
    sign = -1 if (data.examples.y[known] <= 0).all() else 1  # debits are amounts too
    y = sign * data.examples.y
    examples = data.examples.labelled(y)
    given = None if data.model_predictions is None else sign * data.model_predictions
    if given is not None and not data.learns and (rows := known & (y * given != 0)).any():
        factor = np.median(y[rows] / given[rows])  # a large one must not pass for an ordinary miss
        if not 1 / LEAST_FACTOR < factor < LEAST_FACTOR:
            given[known] *= factor

    # Ordinary zeros would drag down both the expected amounts and their errors' size.
    zeros = known & (y == 0)
    judged, chance = known, None
    if min(zeros.sum(), (known & ~zeros).sum() / 2) >= FOLDS:
        chances = yield from part(zero_chances(examples, old, known), 0, ZEROS_END)
        if chances[zeros].mean() > ORDINARY_ZEROS:
            judged, chance = known & ~zeros, chances

    # Tukey's loss shrugs off even many gross errors, but also real rows that it has yet to learn.
    # So it only screens the rows, and Huber's loss, fitted to all that remain, has the last word.
    # Logarithms would draw gross errors in among the good rows, so the screen does without.
    rate = max(settings.learning_rate, QUICK_RATE)
    screen = replace(settings, loss=Tukey.name, learning_rate=rate)
    examples = with_main_features(examples, screen, old, known)
    trusted = known
    if data.learns:
        rough, _ = yield from part(
            learn_expectation(examples, screen, old, trusted, judged), ZEROS_END, SCREEN_END
        )
        score = rough.scores(y, judged)
        trusted = judged & (score <= max(THRESHOLD, np.median(score[judged])))  # at least half
    study = learn_expectation(examples, settings, old, trusted, judged, given, data.learns)
    expectation, importances = yield from part(study, SCREEN_END, 1)
    score = expectation.scores(y, judged)

    expected = amount = sign * (expectation.value if given is None else given)
    if chance is not None:
        score = with_zeros(score, y, expectation, chance)
        expected = np.where((chance > 1 / 2) & (given is None), 0, amount)
    ratio = np.divide(y, expectation.value, out=np.zeros(len(y)), where=expectation.value != 0)
    return _ExampleScores(score, expected, amount, expectation.deviation, ratio), importances
