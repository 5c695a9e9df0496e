"""The course of a comparison: a first answer, the race, and the verdict at any point."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from gbviz.arrays import Ints
from gbviz.core.losses import LOSSES, PseudoHuber
from gbviz.data.codes import Code, cap_notes, code_sentences, find_codes
from gbviz.data.dataset import Dataset
from gbviz.models.settings import Settings
from gbviz.studies.folds import (
    Fold,
    Split,
)
from gbviz.studies.progress import Study, part, together
from gbviz.studies.suspects.search import suspects_study
from gbviz.studies.verdict import sentences
from gbviz.studies.verdict.aims import YOURS, Aim, Candidate, Yardstick
from gbviz.studies.verdict.confusion import confusion_of
from gbviz.studies.verdict.headline import Headline
from gbviz.studies.verdict.leaks import find_leaks
from gbviz.studies.verdict.recipes import Recipe
from gbviz.studies.verdict.result import Verdict
from gbviz.studies.verdict.scores import (
    WORTH_A_BET,
    Choice,
    Resampling,
    candidate_of,
    choose,
    gap,
    is_open,
    peers_of,
    score_table,
)
from gbviz.studies.verdict.trials import Field, Trials, delta_at, mean_curves, predictions_of

if TYPE_CHECKING:
    pass

FIRST_FOLDS = 2  # behind the first answer
LARGE_TABLE = 2_000  # rows; from here on, a score hardly depends on the deal
SLOPE = 2.0  # XGBoost's huber_slope, in our δs. Its steps overshoot where δ is small.


@dataclass(frozen=True, eq=False)
class Contest:
    dataset: Dataset
    rows: Ints  # those compared
    split: Split
    folds: Sequence[Fold]
    distinct: int  # of the units that the folds deal
    aim: Aim
    search: Settings  # for suspects
    field: Field
    notes: tuple[str, ...]

    def opening(self, on_partial: Callable[[Verdict], None] | None) -> Study[pd.DataFrame]:
        """A first answer, and then the suspects. Spare threads start on the fits meanwhile."""
        none = {"suspect": False, "score": 0.0, "hint": ""}
        unknown, found = pd.DataFrame({"observed": self.dataset.labels, **none}), []
        yardstick, field = self._yardstick(unknown), self.field
        candidates = self._candidates(yardstick)
        if on_partial:
            sketch = field.run(candidates, self.folds[:FIRST_FOLDS], yardstick, is_sketch=True)
            on_partial(self.verdict((yield from part(sketch, 0, 0.2)), unknown))

        def search() -> Study[None]:
            try:
                found.append((yield from suspects_study(self.dataset, self.search)))
            finally:
                found.append(unknown)

        def head_start(candidate: Candidate, fold: Fold) -> Study[None]:
            for _ in field.trial(candidate, fold, yardstick, keep=True):
                if found:
                    break
                yield 0

        first = self.folds[: self._deal_ends[0]]
        others = [head_start(each, fold) for fold in first for each in candidates if each != YOURS]
        jobs = [search(), *others * (field.threads > 1)]
        yield from part(together(jobs, field.threads), 0.2, 1)
        return found[0]

    def race(
        self, suspects: pd.DataFrame, on_partial: Callable[[Verdict], None] | None
    ) -> Study[Trials]:
        """A deal at a time, so that all errors are of the same rows, however soon a loss drops."""
        yardstick, done, count = self._yardstick(suspects), 0, len(self.folds)
        trials: Trials = {each: [] for each in self._candidates(yardstick)}
        running = list(trials)
        for end in sorted({*self._deal_ends, *[FIRST_FOLDS] * bool(on_partial)}):
            study = self.field.run(running, self.folds[done:end], yardstick)
            for candidate, own in (yield from part(study, done / count, end / count)).items():
                trials[candidate] += own
            if (done := end) == count:
                break
            if end in self._deal_ends:
                scores, choice, resampling = self._standing(trials, yardstick)
                if len(self.rows) >= LARGE_TABLE and not is_open(scores, choice):
                    break
                if self.aim == "typical":  # for a mean, the least error may miss the total
                    best = candidate_of(scores.sort_values("error", kind="stable").iloc[0])
                    stay = [yardstick.baseline, best, choice.candidate]
                    stay += peers_of(best, trials, yardstick, resampling)
                    running = [each for each in running if each in stay]
            if on_partial:
                on_partial(self.verdict(trials, suspects))
        return trials

    def plain_slope(self, trials: Trials, suspects: pd.DataFrame) -> Study[float | None]:
        """The `huber_slope` of XGBoost's own objective, if that is as good as the chosen loss."""
        yardstick = self._yardstick(suspects)
        _, choice, resampling = self._standing(trials, yardstick)
        if pd.isna(delta := choice.row.get("delta")):
            return None
        tuning = getattr(LOSSES[choice.row["loss"]], "tuning", 1.0)
        slope = float(f"{SLOPE * delta * PseudoHuber.tuning / tuning:.3g}")
        own = {"objective": PseudoHuber.xgboost_name, "huber_slope": slope}
        native = (*self.field.settings.native, *own.items())
        plain = replace(self._advised(choice), engine="xgboost", native=native)
        field, candidate = (
            replace(self.field, settings=plain, max_rounds=None),
            Candidate(PseudoHuber.name),
        )
        theirs = yield from field.run([candidate], self.folds[: self._deal_ends[0]], yardstick)
        lost = gap(theirs[candidate], trials[choice.candidate], yardstick, resampling)
        # A wide interval must not excuse giving the gain away.
        return (
            slope
            if lost.low <= 0 and lost.value < min(WORTH_A_BET, choice.row["gain"] / 2)
            else None
        )

    def verdict(
        self, trials: Trials, suspects: pd.DataFrame, slope: float | None = None,
        is_provisional: bool = True,
    ) -> Verdict:  # fmt: skip
        yardstick, field, dataset = self._yardstick(suspects), self.field, self.dataset
        scores, choice, resampling = self._standing(trials, yardstick)
        chosen, settings, folds = (
            choice.candidate,
            self._advised(choice),
            self.folds[: scores["folds"].max()],
        )
        own, constant = trials[chosen], yardstick.of_a_constant(folds)
        curves = {candidate: mean_curves(each, yardstick) for candidate, each in trials.items()}
        confusion = confusion_of(yardstick, *predictions_of(own)) if dataset.classes else None
        leaks, codes = self._flaws if "causes" in suspects.attrs else ((), [])
        sure = [code for code in codes if not code.is_doubtful]
        headline = Headline(choice, yardstick, constant, suspects, sure, bool(leaks), confusion)
        curve = curves[chosen][yardstick.stops_by].to_numpy()
        is_mute = headline.coded_labels or is_provisional or chosen == YOURS
        notes = (
            *leaks,
            *code_sentences([code for code in codes if code.is_doubtful]),
            *cap_notes(dataset),
            *(
                sentences.total_notes(choice, dataset.target_name)
                if confusion is None
                else sentences.recall_notes(confusion)
            ),
            *(
                ()
                if is_mute
                else sentences.curve_notes(curve, field.max_rounds or settings.n_estimators)
            ),
            *sentences.warning_notes(trials),
            *self.notes,
        )
        ours = plain = "# Keep your model as it is.\n"
        if chosen != YOURS:
            ends = delta_at(own, settings.n_estimators), own[0].unit
            rest = self.search if chosen.without_suspects else None, bool(len(field.weight))
            recipe = Recipe(settings, field.examples.encoder.columns, *ends, *rest)
            ours, plain = recipe.gbviz_code(), recipe.xgboost_code(slope)
        peers = peers_of(chosen, trials, yardstick, resampling)
        evidence = sentences.evidence_text(scores, choice, peers, settings)
        if slope:
            evidence += (
                " XGBoost's own pseudo-Huber scored within noise of it, so its code uses that."
            )
        predicted = {c: pd.Series(list(predictions_of(each)[1].T)) for c, each in trials.items()}
        return Verdict(
            # As 0 and 1, since released scripts print every column but the loss as a number.
            scores=scores.astype(dict.fromkeys(scores.select_dtypes(bool), int)),
            best=chosen.loss if choice.is_clear else None,
            verdict=str(headline),
            notes=notes,
            curves=pd.concat(curves, names=[*Candidate._fields, "round"]).reset_index(),
            settings=settings,
            method=f"So far, {len(folds)} of up to {len(self.folds)} folds are done."
            if is_provisional
            else sentences.method_text(folds, self.split, field.data, settings.engine, yardstick),
            gbviz_code=ours,
            xgboost_code=plain,
            without_suspects=chosen.without_suspects,
            confusion=confusion,
            is_provisional=is_provisional,
            aim=self.aim,
            evidence=evidence,
            measure=yardstick.measure,
            constant_error=constant,
            suspects=suspects,
            chosen=chosen,
            train=field.examples.take(chosen.rows(np.arange(len(self.rows)), yardstick.suspect)),
            predictions=pd.DataFrame(predicted).set_axis(
                self.rows[np.hstack([f.test for f in folds])]
            ),
        )

    @cached_property
    def _flaws(self) -> tuple[Sequence[str], Sequence[Code]]:
        return find_leaks(self.field.data), find_codes(self.dataset)

    @cached_property
    def _deal_ends(self) -> list[int]:
        held = enumerate(np.cumsum([len(fold.test) for fold in self.folds]), 1)
        return [end for end, rows in held if rows % len(self.rows) == 0] or [len(self.folds)]

    def _yardstick(self, suspects: pd.DataFrame) -> Yardstick:
        task, field = self.search.task, self.field
        baseline = YOURS if field.owner else Candidate(task.baseline)
        return Yardstick.of(self.aim, task, suspects.iloc[self.rows], field.weight, baseline)

    def _candidates(self, yardstick: Yardstick) -> list[Candidate]:
        settings, owner = self.field.settings, self.field.owner
        rivals = yardstick.candidates(settings, self.folds)
        if not owner:
            return rivals
        # Its own loss would only repeat it, unless ours finds δ in another way.
        differs = owner.is_custom or (settings.native and settings.make_loss().uses_delta)
        return [YOURS, *(each for each in rivals if differs or each != Candidate(settings.loss))]

    def _standing(
        self, trials: Trials, yardstick: Yardstick
    ) -> tuple[pd.DataFrame, Choice, Resampling]:
        resampling = Resampling.of(self.folds, self.distinct, yardstick.sizes(self.folds))
        rounds = None if self.field.max_rounds else self.field.settings.n_estimators
        scores = score_table(trials, yardstick, resampling, rounds)
        return scores, choose(scores, yardstick), resampling

    def _advised(self, choice: Choice) -> Settings:
        settings, row = self.field.settings, choice.row
        loss = settings.loss if choice.candidate == YOURS else row["loss"]
        return replace(settings, loss=loss, n_estimators=int(row["rounds"]))
