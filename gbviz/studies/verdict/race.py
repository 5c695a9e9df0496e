"""The course of a comparison: which candidates are fitted when, and how they then stand."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from gbviz.core.losses import Huber, PseudoHuber
from gbviz.studies.progress import Study, part, together
from gbviz.studies.verdict.aims import YOURS, Candidate, Yardstick
from gbviz.studies.verdict.scores import SMALLEST_GAIN, WORTH_A_BET, Standing, candidate_of
from gbviz.studies.verdict.trials import Field, Trials, delta_at

FIRST_FOLDS = 2  # behind the first answer
LARGE_TABLE = 2_000  # rows; from here on, a score hardly depends on the deal


def beside(search: Study[Any], field: Field, rough: Yardstick) -> Study[Any]:
    """While the search runs, spare threads start on the fits, which need no suspects."""

    def head_start(trial: Study[Any]) -> Study[Any]:
        while getattr(search, "gi_frame", None) and next(trial, None) is not None:
            yield 0  # a generator has a frame until it ends

    rivals = [each for each in field.candidates(rough) if each != YOURS and field.threads > 1]
    trials = [field.trial(c, fold, rough, keep=True) for fold in field.deals[0] for c in rivals]
    return (yield from together([search, *map(head_start, trials)], field.threads))[0]


def race(
    field: Field, yardstick: Yardstick, tell: Callable[[Standing], None] | None
) -> Study[Standing]:
    """A deal at a time, so that all errors are of the same rows, however soon a loss drops out."""
    trials: Trials = {each: [] for each in field.candidates(yardstick)}
    running, done, count = list(trials), 0, len(field.folds)
    ends = np.cumsum(list(map(len, field.deals))).tolist()
    for end in sorted({*ends, *[FIRST_FOLDS] * bool(tell)}):
        study = field.run(running, field.folds[done:end], yardstick)
        for candidate, own in (yield from part(study, done / count, end / count)).items():
            trials[candidate] += own
        standing, done = Standing(trials, yardstick, field), end
        scores, choice = standing.scores, standing.choice
        # Whether intervals of half the width would make a winner, where there is none.
        margin = ((scores["gain"] - scores["gain_low"]) / 2).clip(SMALLEST_GAIN)
        is_open = not choice.is_clear and (scores["gain"] > margin).any()
        if end == count or (end in ends and len(field.data) >= LARGE_TABLE and not is_open):
            break
        if end in ends and yardstick.aim == "typical":  # the least error may miss a total
            best = candidate_of(scores.sort_values("error", kind="stable").iloc[0])
            stay = yardstick.baseline, best, choice.candidate, *standing.peers(best)
            running = [each for each in running if each in stay]
        if tell:
            tell(standing)
    return standing


def stand_in(standing: Standing) -> Study[dict[str, Any] | None]:
    """XGBoost's own pseudo-Huber, if it scores within noise of the chosen loss."""
    trials, field, row = standing.trials, standing.field, standing.choice.row
    if pd.isna(row.get("delta")):
        return None
    smooth = Candidate(PseudoHuber.name)
    delta = delta_at(trials.get(smooth) or trials[Candidate(Huber.name)], row["rounds"])
    own = {"objective": PseudoHuber.xgboost_name, "huber_slope": float(f"{delta:.3g}")}
    native = (*field.settings.native, *own.items())
    plain = replace(standing.advised, engine="xgboost", native=native)
    field = replace(field, settings=plain, max_rounds=None, _fits={})
    theirs = (yield from field.run([smooth], field.deals[0], standing.yardstick))[smooth]
    lost = standing.gap(theirs, trials[standing.choice.candidate])
    # A wide interval must not excuse giving the gain away.
    return own if lost.low <= 0 and lost.value < min(WORTH_A_BET, row["gain"] / 2) else None
