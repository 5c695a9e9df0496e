"""The course of a comparison: which candidates are fitted when, and how they then stand."""

from collections.abc import Callable
from dataclasses import replace
from itertools import accumulate
from typing import Any

import pandas as pd

from gbviz.core.losses import Huber, PseudoHuber
from gbviz.studies.progress import Study, part, together
from gbviz.studies.stopping import FIRST_LOOK
from gbviz.studies.verdict.aims import YOURS, Candidate, Yardstick
from gbviz.studies.verdict.choice import WORTH_A_BET, choose, is_open
from gbviz.studies.verdict.scores import Standing, candidate_of
from gbviz.studies.verdict.trials import Field, Trials, delta_at

FIRST_FOLDS = 2  # behind the first answer
LARGE_TABLE = 2_000  # rows; from here on, a score hardly depends on the deal


def first_look(field: Field, rough: Yardstick) -> Study[Standing]:
    """A few folds and rounds. The race goes on from these fits."""
    short = replace(field, max_rounds=field.max_rounds and min(field.max_rounds, FIRST_LOOK))
    folds = field.folds[:FIRST_FOLDS]
    trials = yield from short.run(field.candidates(rough), folds, rough, keep=True)
    return Standing(trials, rough, short)


def beside(search: Study[pd.DataFrame], field: Field, rough: Yardstick) -> Study[pd.DataFrame]:
    """While the search runs, spare threads start on the fits, which need no suspects."""
    is_searching = True

    def searching() -> Study[Any]:
        nonlocal is_searching
        try:
            return (yield from search)
        finally:
            is_searching = False

    def head_start(trial: Study[Any]) -> Study[Any]:
        while is_searching and next(trial, None) is not None:
            yield 0

    rivals = [each for each in field.candidates(rough) if each != YOURS and field.threads > 1]
    trials = [field.trial(c, fold, rough, keep=True) for fold in field.deals[0] for c in rivals]
    results = yield from together([searching(), *map(head_start, trials)], field.threads)
    suspects: pd.DataFrame = results[0]
    return suspects


def race(
    field: Field, yardstick: Yardstick, tell: Callable[[Standing], None] | None
) -> Study[Standing]:
    """A deal at a time, so that all errors are of the same rows, however soon a loss drops out."""
    trials: Trials = {each: [] for each in field.candidates(yardstick)}
    running = list(trials)
    done, count = 0, len(field.folds)
    deal_ends = set(accumulate(map(len, field.deals)))
    for end in sorted(deal_ends | {FIRST_FOLDS} if tell else deal_ends):
        study = field.run(running, field.folds[done:end], yardstick)
        for candidate, own in (yield from part(study, done / count, end / count)).items():
            trials[candidate] += own
        done = end
        standing = Standing(trials, yardstick, field)
        if end == count:
            break
        if end in deal_ends:
            scores = standing.scores
            choice = choose(scores, yardstick)
            if len(field.data) >= LARGE_TABLE and not is_open(scores, choice):
                break
            if yardstick.aim == "typical":  # the least error may miss a total
                best = candidate_of(scores.sort_values("error", kind="stable").iloc[0])
                stay = yardstick.baseline, best, choice.candidate, *standing.peers(best)
                running = [each for each in running if each in stay]
        if tell:
            tell(standing)
    return standing


def stand_in(standing: Standing) -> Study[dict[str, Any] | None]:
    """XGBoost's own pseudo-Huber, if it scores within noise of the chosen loss."""
    trials, field = standing.trials, standing.field
    choice = choose(standing.scores, standing.yardstick)
    row = choice.row
    if pd.isna(row.get("delta")):
        return None
    smooth = Candidate(PseudoHuber.name)
    delta = delta_at(trials.get(smooth) or trials[Candidate(Huber.name)], row["rounds"])
    own = {"objective": "reg:pseudohubererror", "huber_slope": float(f"{delta:.3g}")}
    native = (*field.settings.native, *own.items())
    plain = replace(choice.applied_to(field.settings), engine="xgboost", native=native)
    field = replace(field, settings=plain, max_rounds=None, _fits={})
    theirs = (yield from field.run([smooth], field.deals[0], standing.yardstick))[smooth]
    lost = standing.gap(theirs, trials[choice.candidate])
    # A wide interval must not excuse giving the gain away.
    return own if lost.low <= 0 and lost.value < min(WORTH_A_BET, row["gain"] / 2) else None
