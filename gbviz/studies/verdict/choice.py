"""From the scores to a winner, or else to the better bet."""

from dataclasses import dataclass, replace
from typing import Any

import pandas as pd

from gbviz.models.settings import Settings
from gbviz.studies.verdict.aims import YOURS, Candidate, Yardstick
from gbviz.studies.verdict.scores import candidate_of

SMALLEST_GAIN = 0.01  # of the usual loss's error; less is no reason to change the loss
WORTH_A_BET = 0.03  # likewise, where chance could explain it
LOOKS_FLIPPED = 1 / 8  # the error rate where the model is surest


@dataclass(frozen=True, eq=False)
class Choice:
    """The row of the scores to follow, beside the baseline's."""

    row: "pd.Series[Any]"
    baseline: "pd.Series[Any]"
    is_clear: bool  # or it is only the better bet
    keeps_total: bool = True  # as far as that is asked
    looks_flipped: bool = False

    @property
    def candidate(self) -> Candidate:
        return candidate_of(self.row)

    def applied_to(self, settings: Settings) -> Settings:
        loss = settings.loss if self.candidate == YOURS else self.row["loss"]
        return replace(settings, loss=loss, n_estimators=int(self.row["rounds"]))


def choose(scores: pd.DataFrame, yardstick: Yardstick) -> Choice:
    """A rival replaces the usual loss if it is clearly or far ahead, or alone keeps the total."""
    ranked = scores.sort_values("error", kind="stable")
    is_baseline = (ranked["loss"] == yardstick.baseline.loss) & ~ranked["without_suspects"]
    baseline, rivals = ranked[is_baseline].iloc[0], ranked[~is_baseline]
    if yardstick.aim == "mean" and yardstick.counted.all():
        # Leaving real rows out loses their part of the total, even where chance would hide that.
        rivals = rivals[~rivals["without_suspects"]]
    if yardstick.aim == "mean" and not baseline["keeps_total"]:
        if len(sound := rivals[rivals["keeps_total"]]):
            return Choice(sound.iloc[0], baseline, is_clear=True)
        offered = pd.concat([ranked[is_baseline], rivals])
        closest = offered.sort_values("total_bias", key=abs, kind="stable").iloc[0]
        return Choice(closest, baseline, is_clear=False, keeps_total=False)

    is_clear = (rivals["gain_low"] > 0) & (rivals["gain"] > SMALLEST_GAIN)
    looks_flipped = bool(baseline.get("sure_error", 0) > LOOKS_FLIPPED)
    if yardstick.task.classes:
        # Flips among the held-out labels hide most of what the robust loss gains, and a few rows
        # move an error rate by 3%. So the bet goes by the labels, unless the scores rule it out.
        is_resistant = (rivals["loss"] == yardstick.task.resistant) & (rivals["gain_high"] >= 0)
        is_bet = is_clear | (is_resistant & looks_flipped)
    elif yardstick.aim == "mean":
        # A rival must gain more in error than it loses of the total.
        lost = (rivals["total_bias"].abs() - abs(baseline["total_bias"])).fillna(0).clip(lower=0)
        is_bet = rivals["keeps_total"] & (rivals["gain"] > lost)
    else:
        is_bet = is_clear | (rivals["gain"] > WORTH_A_BET)

    if len(winners := rivals[is_bet & is_clear]):
        return Choice(winners.iloc[0], baseline, is_clear=True, looks_flipped=looks_flipped)
    if len(bets := rivals[is_bet]):
        return Choice(bets.iloc[0], baseline, is_clear=False, looks_flipped=looks_flipped)
    is_worse = (rivals["gain_high"] < 0) & (rivals["gain"] < -SMALLEST_GAIN)
    return Choice(baseline, baseline, bool(is_worse.all()), looks_flipped=looks_flipped)


def is_open(scores: pd.DataFrame, choice: Choice) -> bool:
    """Whether intervals of half the width would make a winner, where there is none."""
    margin = ((scores["gain"] - scores["gain_low"]) / 2).clip(SMALLEST_GAIN)
    return not choice.is_clear and bool((scores["gain"] > margin).any())
