"""The verdict as callers get it, put together from a standing."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import pandas as pd

from gbviz.data.codes import Code, cap_notes, code_sentences, find_codes
from gbviz.data.dataset import Dataset
from gbviz.models.settings import Settings
from gbviz.studies.folds import Split
from gbviz.studies.verdict import sentences
from gbviz.studies.verdict.aims import YOURS, Aim, Candidate
from gbviz.studies.verdict.choice import choose
from gbviz.studies.verdict.headline import Headline
from gbviz.studies.verdict.leaks import find_leaks
from gbviz.studies.verdict.recipes import Recipe, noise_columns
from gbviz.studies.verdict.sample import Sample
from gbviz.studies.verdict.scores import Standing, confusion_of
from gbviz.studies.verdict.trials import delta_at, mean_curves, predictions_of

if TYPE_CHECKING:
    from gbviz.models.owner import Owner

NO_CHANGE = "# Keep your model as it is.\n"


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
    scores : a row for each `loss`, the least MAE first. The `error` (for classes, the error rate)
        ranks them, and `gain` is the share by which it is below that of the usual loss or the
        given model, with a 95% interval from `gain_low` to `gain_high`. `rounds` and `delta` are
        those to use. docs/verdict.md has the other columns.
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

    def __repr__(self) -> str:
        return "\n".join((self.verdict, *(f"Note: {note}" for note in self.notes)))


@dataclass(frozen=True, eq=False)
class Writer:
    """Makes a verdict of each standing, with what is known of the table before any fit."""

    split: Split
    searching: Settings  # for suspects
    codes: Sequence[Code]  # those that are beyond doubt
    has_leaks: bool
    notes: tuple[str, ...]

    @classmethod
    def of(
        cls, table: Dataset, sample: Sample, split: Split, search: Settings, owner: "Owner | None"
    ) -> "Writer":
        leaks, codes = find_leaks(sample.data), find_codes(table)
        notes = (
            *leaks,
            *code_sentences([code for code in codes if code.is_doubtful]),
            *cap_notes(table),
            *sample.notes,
            *(owner.notes if owner else ()),
        )
        sure = [code for code in codes if not code.is_doubtful]
        return cls(split, search, sure, bool(leaks), notes)

    def verdict(
        self,
        standing: Standing,
        suspects: pd.DataFrame,
        stand_in: dict[str, Any] | None = None,
        is_provisional: bool = False,
    ) -> Verdict:
        trials, yardstick, field = standing.trials, standing.yardstick, standing.field
        scores = standing.scores
        choice = choose(scores, yardstick)
        chosen, settings = choice.candidate, choice.applied_to(field.settings)
        folds = field.folds[: scores["folds"].max()]
        constant = yardstick.of_a_constant(folds)
        curves = {candidate: mean_curves(own, yardstick) for candidate, own in trials.items()}
        confusion = None
        if field.data.classes:
            confusion = confusion_of(yardstick, *predictions_of(trials[chosen]))
        headline = Headline(
            choice, yardstick, constant, suspects, self.codes, self.has_leaks, confusion
        )
        notes = [*self.notes, *sentences.miss_notes(choice, field.data.target_name, confusion)]
        if is_provisional:
            method = f"So far, {len(folds)} of up to {len(field.folds)} folds are done."
        else:
            method = sentences.method_text(folds, self.split, field, yardstick)
            if not (headline.coded_labels or chosen == YOURS):
                curve = curves[chosen][yardstick.stops_by].to_numpy()
                notes += sentences.curve_notes(curve, field.max_rounds or settings.n_estimators)
        if stand_in:
            method += " XGBoost's own pseudo-Huber scored within noise too."
        recipe = Recipe(
            settings,
            field.examples.encoder.columns,
            ends_at=delta_at(trials[chosen], settings.n_estimators),
            unit=trials[chosen][0].unit,
            searching=self.searching if chosen.without_suspects else None,
            is_weighted=len(yardstick.weight) > 0,
            noise_columns=() if is_provisional else noise_columns(settings, field.examples),
        )
        return Verdict(
            # As 0 and 1, since released scripts print every column but the loss as a number.
            scores=scores.astype(dict.fromkeys(scores.select_dtypes(bool), int)),
            best=chosen.loss if choice.is_clear else None,
            verdict=str(headline),
            notes=(*notes, *sentences.warning_notes(trials)),
            curves=pd.concat(curves, names=[*Candidate._fields, "round"]).reset_index(),
            settings=settings,
            method=method,
            gbviz_code=NO_CHANGE if chosen == YOURS else recipe.gbviz_code(),
            xgboost_code=NO_CHANGE if chosen == YOURS else recipe.xgboost_code(stand_in),
            without_suspects=chosen.without_suspects,
            confusion=confusion,
            is_provisional=is_provisional,
            aim=yardstick.aim,
            evidence=sentences.evidence_text(scores, choice, standing.peers(chosen), settings),
            measure=yardstick.measures[yardstick.aim],
            constant_error=constant,
            suspects=suspects,
            chosen=chosen,
        )
