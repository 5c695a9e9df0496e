"""The verdict as callers get it, put together from the advice."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from gbviz.arrays import Mask
from gbviz.data.codes import Code, cap_notes, code_sentences, find_codes
from gbviz.data.dataset import Dataset
from gbviz.models.settings import Settings
from gbviz.studies.folds import Split
from gbviz.studies.verdict import sentences
from gbviz.studies.verdict.advice import Advice, Removal
from gbviz.studies.verdict.aims import USER_MODEL, Aim, Candidate
from gbviz.studies.verdict.headline import Headline
from gbviz.studies.verdict.leaks import find_leaks
from gbviz.studies.verdict.ranges import Range
from gbviz.studies.verdict.recipes import RECIPES, Recipe, SuspectSearch, noise_columns
from gbviz.studies.verdict.sample import Sample
from gbviz.studies.verdict.scores import candidate_of, scores_of, summary_for


@dataclass(frozen=True, eq=False)
class Verdict:
    """The outcome of `compare_losses`.

    Attributes
    ----------
    verdict : three plain lines: what is wrong with the data, what to do, and what to expect
    notes : what else to know before following it
    best : the name of a loss, or "your model", or None for no clear difference
    settings : those of the recommended model: the best, or else the better bet
    log_target : whether to train it on the logarithm of the target
    left_out : for each row, whether to train it without that row
    without_suspects : whether there is any such row
    suspects : the rows' scores, as from `find_suspects`
    expected_error : its MAE, RMSE or log-loss on new rows like these, mistakes included
    gbviz_code, xgboost_code : Python that trains it on `X` and `y`
    scores : a row for each candidate, the least MAE or log-loss first. `gain` is the share by
        which its error is below that of the usual loss or the given model, with a 95% interval
        from `gain_low` to `gain_high`. docs/verdict.md has the other columns.
    curves : each candidate's held-out `error`, and `mae` or `log_loss`, at each `round`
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
    left_out: Mask
    suspects: pd.DataFrame
    expected_error: float
    confusion: pd.DataFrame | None
    is_provisional: bool
    # The rest is for later steps, and not public.
    aim: Aim
    chosen: Candidate
    baseline: Candidate
    metric: str  # the name of the error that ranks the candidates
    ranked_by: str  # its column in the scores and the curves
    constant_error: float
    evidence: str  # the statistics behind the advice, in a sentence or two
    removal: Removal | None
    is_users_choice: bool  # whether the user decided `left_out`
    recipe: Recipe

    @property
    def without_suspects(self) -> bool:
        """Whether the recommended model is trained without the suspect rows."""
        return self.chosen.without_suspects

    @property
    def log_target(self) -> bool:
        """Whether the recommended model is fitted to the logarithm of the target."""
        return self.chosen.log_target

    @property
    def gbviz_code(self) -> str:
        """Code that trains the recommended model with gbviz, or else advice as a comment."""
        return self._advice_as_a_comment() or self.recipe.gbviz_code()

    @property
    def xgboost_code(self) -> str:
        """Code that trains the recommended model with XGBoost, or else advice as a comment."""
        return self._advice_as_a_comment() or self.recipe.xgboost_code()

    def _advice_as_a_comment(self) -> str:
        """A comment in place of code if the advice is to keep the user's model, or else ""."""
        if self.chosen.loss != USER_MODEL:
            return ""
        rows = ", and train it without the rows in `left_out`" if self.without_suspects else ""
        return f"# Keep your model as it is{rows}.\n"

    def __repr__(self) -> str:
        return "\n".join((self.verdict, *(f"Note: {note}" for note in self.notes)))


@dataclass(frozen=True, eq=False)
class VerdictWriter:
    """Makes a verdict of some advice, with what is known of the table before any fit."""

    table: Dataset
    split: Split
    search_settings: Settings  # for suspects
    codes: Sequence[Code]  # those that are beyond doubt
    has_leaks: bool
    notes: tuple[str, ...]

    @classmethod
    def of(
        cls, table: Dataset, sample: Sample, split: Split, search_settings: Settings
    ) -> "VerdictWriter":
        """Looks the table over for leaks, codes for missing values and capped targets."""
        leaks, codes = find_leaks(sample.data), find_codes(table)
        doubtful = code_sentences([code for code in codes if code.is_doubtful])
        notes = (*leaks, *doubtful, *cap_notes(table), *sample.notes)
        sure = [code for code in codes if not code.is_doubtful]
        return cls(table, split, search_settings, sure, bool(leaks), notes)

    def verdict(self, advice: Advice, suspects: pd.DataFrame | None) -> Verdict:
        """The verdict that states this advice. Without `suspects`, it is provisional."""
        comparison, chosen = advice.comparison, advice.chosen
        scores, summary = scores_of(comparison), summary_for(comparison.settings.task)
        score = next(row for _, row in scores.iterrows() if candidate_of(row) == chosen)
        settings = replace(comparison.settings_of(chosen), n_estimators=int(score["rounds"]))
        left_out = np.zeros(len(self.table), bool)
        if advice.users_rows is not None:
            left_out = advice.users_rows
        elif chosen.without_suspects and suspects is not None:
            left_out = suspects["mistake"].to_numpy()

        outlook = summary.outlook(comparison, chosen, score)
        headline = Headline(
            advice, score, suspects, left_out, self.codes, self.has_leaks, summary, outlook
        )
        notes = [*self.notes, *(comparison.user_model.notes if comparison.user_model else ())]
        if suspects is not None:
            notes += sentences.model_notes(comparison, chosen, outlook)
        recipe = self._recipe(advice, settings, left_out, outlook.range)
        if suspects is not None and chosen.loss != USER_MODEL:
            rows = comparison.sample.examples.take(comparison.trained_on(chosen))
            rows = rows.labelled(np.log(rows.y)) if chosen.log_target else rows
            recipe = replace(recipe, noise_columns=noise_columns(settings, rows))
        curves = {c: pd.DataFrame(comparison.curves(c)) for c in comparison.results}
        return Verdict(
            scores=scores,
            best=chosen.loss if advice.is_clear else None,
            verdict=str(headline),
            notes=tuple(notes),
            curves=pd.concat(curves, names=[*Candidate._fields, "round"]).reset_index(),
            settings=settings,
            method=sentences.method_text(comparison, self.split),
            left_out=left_out,
            suspects=pd.DataFrame() if suspects is None else suspects,
            expected_error=comparison.expected_error(chosen),
            confusion=outlook.confusion,
            is_provisional=suspects is None,
            aim=comparison.aim,
            chosen=chosen,
            baseline=comparison.baseline,
            metric=comparison.metric.name,
            ranked_by=comparison.goal.metric_column,
            constant_error=comparison.constant_error,
            evidence=sentences.evidence_text(comparison, chosen),
            removal=advice.removal,
            is_users_choice=advice.users_rows is not None,
            recipe=recipe,
        )

    def _recipe(
        self, advice: Advice, settings: Settings, left_out: Mask, range_: Range | None
    ) -> Recipe:
        """What the printed code needs to train the chosen model again."""
        comparison, chosen = advice.comparison, advice.chosen
        recipe = RECIPES[settings.task.name](
            settings,
            comparison.sample.examples.encoder.columns,
            is_weighted=len(comparison.sample.weight) > 0,
            log_target=chosen.log_target,
            interval=range_,
            left_out=tuple(np.flatnonzero(left_out).tolist()),
            row_count=len(left_out),
        )
        if left_out.any() and advice.users_rows is None:
            names = list(map(str, self.table.features))
            recipe = replace(recipe, search=SuspectSearch(self.search_settings, names))
        if (model := comparison.results[chosen][0].model) is None:
            return recipe
        penalty = settings.penalty(model.loss_after(settings.n_estimators - 1))
        return replace(
            recipe, delta=comparison.delta(chosen), penalty=penalty, unit=model.link.unit
        )
