"""From cross-validation to advice: which loss to use, and whether to leave the mistakes out."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from gbviz.arrays import Mask
from gbviz.errors import InputError
from gbviz.studies.progress import Study, part
from gbviz.studies.suspects.hints import CODE
from gbviz.studies.verdict.aims import SMALLEST_GAIN, WORTH_A_BET, Candidate
from gbviz.studies.verdict.comparison import Comparison

ONE_STANDARD_ERROR = 0.68  # as a confidence; enough for a bet, as in the one-standard-error rule
NOTABLE_SHARE = 0.02  # of the total; mistakes that hold less can go without spoiling it
# Of the total. Even in a Pareto tail of index 1, under one table in 300 has a top that holds more.
IMPLAUSIBLE_SHARE = 0.99
ALL_ROWS_END, CLEANED_END = 0.75, 0.95  # of the work, if there are mistakes


class Removal(NamedTuple):
    """The held-out error on all rows, of a model trained with some rows and of one without."""

    metric: str
    before: float
    after: float


@dataclass(frozen=True, eq=False)
class Advice:
    """The candidate that a comparison recommends, and what leaving out mistakes did."""

    comparison: Comparison
    chosen: Candidate
    removal: Removal | None = None  # of the mistakes, if that was tried
    users_rows: Mask | None = None  # those of the whole table that the user chose to leave out

    @property
    def is_clear(self) -> bool:
        """Whether chance cannot explain the choice. Otherwise it is only the better bet."""
        comparison, chosen, baseline = self.comparison, self.chosen, self.comparison.baseline
        if comparison.goal.needs_total and not comparison.total(baseline).is_kept:
            return comparison.total(chosen).is_kept
        if chosen != baseline:
            return _clearly_beats(comparison, chosen, baseline)
        rivals = (each for each in comparison.results if each != baseline)
        return all(_clearly_beats(comparison, baseline, each) for each in rivals)


def advise(comparison: Comparison, suspects: pd.DataFrame) -> Study[Advice]:
    """Compares the losses on all rows, and then tests leaving the mistakes out like a loss.

    `suspects` has the rows of the comparison's sample.
    """
    if not comparison.mistakes.any() or _would_lose_the_total(comparison, suspects):
        return (yield from choose_loss(_trusting_every_row(comparison)))
    on_all_rows = yield from part(choose_loss(comparison), 0, ALL_ROWS_END)
    if not (chosen := (yield from part(_choose_cleaned(on_all_rows), ALL_ROWS_END, CLEANED_END))):
        return on_all_rows
    removal, does_harm = _try_removal(comparison, chosen, suspects)
    if not does_harm:
        return Advice(comparison, chosen, removal)
    if not comparison.goal.counts_mistakes:  # the scores had left the doubted rows out
        on_all_rows = yield from part(choose_loss(_trusting_every_row(comparison)), CLEANED_END, 1)
    return replace(on_all_rows, removal=removal)


def advise_without(comparison: Comparison, suspects: pd.DataFrame, rows: Mask) -> Study[Advice]:
    """Compares the losses for a user who has decided to leave out these rows of the table."""
    comparison = replace(comparison, mistakes=rows[comparison.sample.rows])
    on_all_rows = yield from part(choose_loss(comparison), 0, ALL_ROWS_END)
    if not rows.any():
        return replace(on_all_rows, users_rows=rows)
    if not (chosen := (yield from part(_choose_cleaned(on_all_rows), ALL_ROWS_END, 1))):
        raise InputError("Without these rows, too few are left to train on. Leave out fewer.")
    return Advice(comparison, chosen, _try_removal(comparison, chosen, suspects)[0], rows)


def choose_loss(comparison: Comparison) -> Study[Advice]:
    """Cross-validates the candidates that can be trained on all rows, and picks one."""
    candidates = list(filter(comparison.can_fit, _candidates(comparison)))
    yield from comparison.run(candidates)
    return Advice(comparison, choose(comparison, candidates))


def choose(comparison: Comparison, candidates: Sequence[Candidate]) -> Candidate:
    """The first candidate, unless another is clearly or far ahead, or alone keeps the total."""
    usual, rivals = candidates[0], sorted(candidates[1:], key=comparison.error)
    gains = {each: comparison.gain(each, usual).value for each in rivals}
    if not comparison.goal.needs_total:
        clear = [each for each in rivals if _clearly_beats(comparison, each, usual)]
        likely = [
            each
            for each in rivals
            if gains[each] > WORTH_A_BET
            or _clearly_beats(comparison, each, usual, ONE_STANDARD_ERROR)
        ]
        return next(iter(clear or likely), usual)

    totals = {each: comparison.total(each) for each in candidates}
    miss = {each: np.nan_to_num(abs(total.bias)) for each, total in totals.items()}
    sound = [each for each in rivals if totals[each].is_kept]
    if not totals[usual].is_kept:
        return sound[0] if sound else min(candidates, key=miss.__getitem__)
    # A rival must gain more in error than it loses of the total.
    return next((c for c in sound if gains[c] > max(miss[c] - miss[usual], SMALLEST_GAIN)), usual)


def _candidates(comparison: Comparison) -> list[Candidate]:
    """The models to compare on this table, the baseline first."""
    y = comparison.sample.data.target
    sound = y if comparison.mistakes.all() else y[~comparison.mistakes]
    candidates = comparison.goal.candidates(sound)
    if not comparison.user_model:
        return candidates
    repeated = Candidate(comparison.user_model.repeated_loss)
    return [comparison.baseline, *(each for each in candidates if each != repeated)]


def _choose_cleaned(on_all_rows: Advice) -> Study[Candidate | None]:
    """Cross-validates models without the mistakes, and picks one. None if too few rows are left."""
    comparison, winner = on_all_rows.comparison, on_all_rows.chosen
    if comparison.goal.needs_total:  # the mistakes have misled every one of these losses
        candidates = _candidates(comparison)
    else:  # a mistake of 0 or less may have kept one from being tried
        candidates = [winner, *(c for c in _candidates(comparison) if c not in comparison.results)]
    cleaned = [each._replace(without_suspects=True) for each in candidates]
    if not comparison.can_fit(cleaned[0]):
        return None
    cleaned = list(filter(comparison.can_fit, cleaned))
    yield from comparison.run(cleaned)
    return choose(comparison, cleaned)


def _try_removal(
    comparison: Comparison, cleaned: Candidate, suspects: pd.DataFrame
) -> tuple[Removal, bool]:
    """The errors with and without the mistakes, and whether leaving them out does harm.

    The doubted rows count here. If a model can learn them, they are a pattern and no mistakes.
    """
    is_code = (suspects["hint"] == CODE).to_numpy() & comparison.mistakes
    metric = comparison.on_all_rows(comparison.goal.removal_metric).among(~is_code)
    on_all_rows = cleaned._replace(without_suspects=False)
    rivals = [each for each in (on_all_rows, comparison.baseline) if each in comparison.results]
    gains = {each: comparison.gain(cleaned, each, metric, ONE_STANDARD_ERROR) for each in rivals}
    better = [each for each in rivals if comparison.goal.removal_harms(gains[each])]
    before, after = (comparison.error(each, metric) for each in ((better or rivals)[0], cleaned))
    return Removal(metric.name, before, after), bool(better)


def _trusting_every_row(comparison: Comparison) -> Comparison:
    """A fresh comparison in which no row is taken for a mistake."""
    return replace(comparison, mistakes=np.zeros_like(comparison.mistakes))


def _clearly_beats(
    comparison: Comparison, candidate: Candidate, other: Candidate, confidence: float | None = None
) -> bool:
    """Whether a candidate's gain over another is beyond chance, and large enough to matter."""
    gain = comparison.gain(candidate, other, None, confidence)
    return gain.low > 0 and gain.value > SMALLEST_GAIN


def _would_lose_the_total(comparison: Comparison, suspects: pd.DataFrame) -> bool:
    """Whether the mistakes matter to the total, and no slip explains most of them.

    Huge real amounts look just the same, unless they dwarf all else. No held-out score can tell.
    """
    if not comparison.goal.spares_extremes(int(comparison.mistakes.sum())):
        return False
    y, mistakes = comparison.sample.data.target, suspects[comparison.mistakes]
    share = abs(mistakes["residual"].sum()) / np.abs(y).sum()
    return bool(
        NOTABLE_SHARE < share < IMPLAUSIBLE_SHARE and (mistakes["hint"] != "").mean() < 1 / 2
    )
