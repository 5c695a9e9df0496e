"""What a comparison of losses comes to."""

from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from gbviz.models.examples import Examples
from gbviz.models.fitting import Fit
from gbviz.models.model import Model
from gbviz.models.settings import Settings
from gbviz.studies.verdict.aims import Aim, Candidate


@dataclass(frozen=True, eq=False)
class Verdict:
    """The outcome of `compare_losses`.

    Attributes
    ----------
    verdict : three plain lines: what is wrong with the data, what to do, and what that gains
    notes : what else to know before following it
    best : the name of a loss, or "your model", or None for no clear difference
    settings : those of the recommended model: the best, or else the better bet
    without_suspects : whether to train it without the rows that `find_suspects` flags
    gbviz_code, xgboost_code : Python that trains it on `X` and `y`
    scores : a row for each `loss`, the least MAE first. The `error` ranks them, and `gain` is the
        share by which it is below squared error's, or the given model's. `gain`, `mae`, `rmse`, `r2` and `difference`
        (MAE less that of squared error) each have a 95% interval, such as `mae_low` to
        `mae_high`. `rounds` and `delta` are those to use, and `total_bias` is the share by which
        the predicted total misses the observed one. For classes, `error` is the error rate, `gain`
        is over log-loss, and `accuracy`, `balanced_accuracy` and `log_loss` follow.
    curves : the held-out `error`, and `mae` or `own_loss`, of each `loss` at each `round`
    confusion : for classes, the recommended model's held-out rows by label and predicted class
    method : how the scores came about
    is_provisional : whether more work is to come, which may change all of this
    """

    scores: pd.DataFrame
    best: str | None
    verdict: str
    notes: tuple[str, ...]
    curves: pd.DataFrame
    settings: Settings
    method: str
    gbviz_code: str
    xgboost_code: str
    without_suspects: bool
    confusion: pd.DataFrame | None
    is_provisional: bool
    # The rest is for later steps, and not public.
    aim: Aim
    evidence: str  # the statistics behind the advice, in a sentence or two
    measure: str  # the name of the `error`
    constant_error: float
    suspects: pd.DataFrame
    chosen: Candidate
    train: Examples  # the rows compared that it trains on
    predictions: pd.DataFrame  # out of fold, by row number. A row recurs in every repeat.

    @cached_property
    def model(self) -> Model:
        return Fit(self.settings, self.train).model()

    def __repr__(self) -> str:
        return "\n".join((self.verdict, *(f"Note: {note}" for note in self.notes)))
