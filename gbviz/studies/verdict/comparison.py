"""Cross-validates candidates on the same folds, and measures one against another."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from gbviz.arrays import Floats, Mask
from gbviz.core import weights
from gbviz.core.links import bounded_exp
from gbviz.models.settings import Settings
from gbviz.studies.cross_validation import (
    FoldedTable,
    FoldResult,
    cross_validate,
    error_curves,
    held_out,
)
from gbviz.studies.folds import Fold
from gbviz.studies.metrics import MeanLogLoss, Metric
from gbviz.studies.progress import Study, part, together
from gbviz.studies.stopping import best_round
from gbviz.studies.verdict.aims import USER_MODEL, Aim, Candidate, Estimate, Goal, goal_for
from gbviz.studies.verdict.sample import Sample

if TYPE_CHECKING:
    from gbviz.models.user_model import UserModel  # slow to load

CONFIDENCE = 0.95  # of every interval that is shown, as is customary
ROUND_SLACK = 0.002  # of the least error; where the curve is flat, fewer rounds do as well
TOTAL_SLACK = 1.96  # standard errors; chance misses a total by more once in twenty times
LEAST_FOLD_ERROR = 1e-3  # of the median fold's; a fold without error has no logarithm


class Total(NamedTuple):
    """How far the sum of a model's held-out predictions is from the sum of the labels."""

    bias: float  # the predicted total over the observed one, less 1
    is_kept: bool  # whether chance explains that


@dataclass(frozen=True, eq=False)
class Comparison:
    """Candidates' cross-validations on the same folds, and the statistics between them."""

    sample: Sample
    settings: Settings
    aim: Aim
    max_rounds: int | None  # None for exactly the settings' rounds
    mistakes: Mask  # of the sample's rows
    user_model: "UserModel | None" = None
    threads: int = 1
    results: dict[Candidate, list[FoldResult]] = field(default_factory=dict, init=False)

    @property
    def baseline(self) -> Candidate:
        """The candidate that the others must beat: the user's model, or the usual loss."""
        return Candidate(USER_MODEL if self.user_model else self.settings.task.baseline)

    @cached_property
    def goal(self) -> Goal:
        return goal_for(self.aim, self.settings.task)

    def on_all_rows(self, kind: type[Metric]) -> Metric:
        """A metric of this kind over the sample's rows, mistakes included."""
        y, task, weight = self.sample.data.target, self.settings.task, self.sample.weight
        if kind is MeanLogLoss:  # or the loss that best undoes a model's class weights would win
            weight = task.weighted(y, weight)
        return kind(y, weights.counts(weight, len(y)), len(task.classes))

    @cached_property
    def metric(self) -> Metric:
        """The error that ranks the candidates and stops their fits."""
        metric = self.on_all_rows(self.goal.metric)
        return metric if self.goal.counts_mistakes else metric.among(~self.mistakes)

    @cached_property
    def curve_metrics(self) -> dict[str, Metric]:
        """The errors that are recorded at each round, by column. The one that ranks comes first."""
        second = self.on_all_rows(self.goal.second_metric)
        return {self.goal.metric_column: self.metric, self.goal.second_column: second}

    def trained_on(self, candidate: Candidate) -> Mask:
        """Which of the sample's rows a candidate may learn from."""
        return ~self.mistakes if candidate.without_suspects else np.ones_like(self.mistakes)

    def settings_of(self, candidate: Candidate) -> Settings:
        """The settings with which a candidate is fitted."""
        if candidate.loss == USER_MODEL:
            return self.settings
        # A given δ is in the target's units, which logarithms do not have.
        delta = "auto" if candidate.log_target else self.settings.delta
        return replace(self.settings, loss=candidate.loss, delta=delta)

    def can_fit(self, candidate: Candidate) -> bool:
        """Whether a candidate's loss takes its labels, and each fold has rows to learn from."""
        y, rows = self.sample.data.target, self.trained_on(candidate)
        loss = self.settings_of(candidate).make_loss()
        if loss.unsuited(y[rows]).any() or (candidate.log_target and (y[rows] <= 0).any()):
            return False
        useful = rows & (y != 0) if loss.link.multiplies else rows
        return all(useful[fold.train].any() for repeat in self.sample.repeats for fold in repeat)

    def run(self, candidates: Sequence[Candidate]) -> Study[None]:
        """Cross-validates the candidates, dropping clear losers after each repeat."""
        running, repeats = list(candidates), self.sample.repeats
        for done, folds in enumerate(repeats):
            start, end = done / len(repeats), (done + 1) / len(repeats)
            yield from part(self._run_repeat(running, folds), start, end)
            if not self.goal.needs_total:  # where totals matter, the least error may miss them
                leader = min(running, key=self.error)
                running = [c for c in running if c == self.baseline or not self.loses(c, leader)]

    def _run_repeat(self, candidates: Sequence[Candidate], folds: list[Fold]) -> Study[None]:
        """Cross-validates the candidates on one repeat's folds, and stores the results."""
        examples = self.sample.examples
        tables = {
            each.without_suspects: FoldedTable(examples, folds, self.trained_on(each))
            for each in candidates
        }
        studies = [self._cross_validate(each, tables[each.without_suspects]) for each in candidates]
        all_results = yield from together(studies, self.threads)
        for candidate, results in zip(candidates, all_results, strict=True):
            self.results.setdefault(candidate, []).extend(results)

    def _cross_validate(self, candidate: Candidate, table: FoldedTable) -> Study[list[FoldResult]]:
        """One candidate's result on each fold. A user's model is fitted by its own library."""
        metrics, settings = list(self.curve_metrics.values()), self.settings_of(candidate)
        if not (self.user_model and candidate.loss == USER_MODEL):
            study = cross_validate(table, settings, metrics, self.max_rounds, candidate.log_target)
            return (yield from study)
        results, rounds = [], settings.n_estimators
        for done, fold in enumerate(table.folds):
            yield done / len(table.folds)
            train = fold.train[table.trained_on[fold.train]]
            predicted = self.user_model.predict(
                self.sample.data, self.sample.weight, train, fold.test
            )
            totals = np.outer([m.total(fold.test, predicted) for m in metrics], np.ones(rounds + 1))
            results.append(FoldResult(fold, predicted, totals, rounds))
        return results

    def error(self, candidate: Candidate, metric: Metric | None = None) -> float:
        """A candidate's held-out error, by the ranking metric unless another is given."""
        return (metric or self.metric)(*held_out(self.results[candidate]))

    def expected_error(self, candidate: Candidate) -> float:
        """A candidate's held-out error on all rows, mistakes included, as new rows will have."""
        return self.error(candidate, self.on_all_rows(self.goal.metric))

    @cached_property
    def constant_error(self) -> float:
        """The held-out error of the best constant, which uses no feature."""
        y, weight, guesses = self.metric.y, self.metric.weight, []
        folds = [result.fold for result in self.results[self.baseline]]
        for fold in folds:
            rows = fold.train[weight[fold.train] > 0] if weight[fold.train].any() else fold.train
            row_weights = weight[rows] if weight[rows].any() else np.ones(len(rows))
            guess = self.goal.best_constant(y[rows], row_weights)
            guesses.append(np.multiply.outer(guess, np.ones(len(fold.test))))
        return self.metric(np.hstack([fold.test for fold in folds]), np.hstack(guesses))

    def curves(self, candidate: Candidate) -> dict[str, Floats]:
        """A candidate's held-out errors at each round, by the name of the metric's column."""
        curves = error_curves(self.results[candidate], list(self.curve_metrics.values()))
        return dict(zip(self.curve_metrics, curves, strict=True))

    def rounds(self, candidate: Candidate) -> int:
        """The number of rounds to advise for a candidate."""
        if not self.max_rounds:
            return self.settings.n_estimators
        return best_round(
            error_curves(self.results[candidate], list(self.curve_metrics.values()))[0], ROUND_SLACK
        )

    def estimate(self, per_fold: Floats, confidence: float = CONFIDENCE) -> Estimate:
        """The mean of the folds' scores, with its confidence interval.

        Folds share training rows, so their scores are not independent. The variance of their mean
        is taken as s²·(1/folds + test rows/training rows), after Nadeau and Bengio (2003).
        """
        from scipy.special import stdtrit  # slow to load

        count = len(per_fold)
        folds = [fold for repeat in self.sample.repeats for fold in repeat][:count]
        unit = float(np.abs(per_fold).max()) or 1.0  # or squares could overflow
        overlap = sum(len(fold.test) for fold in folds) / sum(len(fold.train) for fold in folds)
        weight = weights.counts(self.sample.weight, len(self.sample.data))
        sizes = np.array([weight[fold.test].sum() for fold in folds])
        mean = weights.mean(per_fold, sizes)
        deviation = unit * weights.deviation(per_fold / unit, sizes)
        # Repeats of a few groups do not make more of them.
        t = stdtrit(min(count, self.sample.unit_count) - 1, (1 + confidence) / 2)
        margin = float(t * deviation * np.sqrt((1 + count * overlap) / (count - 1)))
        return Estimate(mean, mean - margin, mean + margin)

    def gain(
        self,
        candidate: Candidate,
        other: Candidate,
        metric: Metric | None = None,
        confidence: float | None = None,
    ) -> Estimate:
        """The share by which a candidate's error is below another's, on their common folds.

        Unless a `confidence` is given, the intervals hold for all candidates at once (Bonferroni).
        """
        metric = metric or self.metric
        confidence = confidence or 1 - (1 - CONFIDENCE) / max(len(self.results) - 1, 1)
        pairs = list(zip(self.results[candidate], self.results[other], strict=False))
        by_fold = [[metric(each.fold.test, each.predicted) for each in pair] for pair in pairs]
        overall = [[metric(*held_out(results))] for results in zip(*pairs, strict=True)]
        scatter = self.estimate(_log_ratios(np.transpose(by_fold)), confidence)
        ratio, margin = _log_ratios(np.array(overall))[0], scatter.high - scatter.value
        return Estimate(*(1 - bounded_exp(ratio + margin * np.array([0, 1, -1]))))

    def loses(self, candidate: Candidate, other: Candidate) -> bool:
        """Whether a candidate's error is above another's by more than chance."""
        return self.gain(candidate, other).high < 0

    def total(self, candidate: Candidate) -> Total:
        """How far a candidate's held-out predictions miss the total of the sound labels."""
        y, weight = self.metric.y, self.metric.weight
        unit = float(np.ptp(y))

        def shortfall(each: Candidate) -> tuple[float, float]:
            """The mean of label less prediction, and its standard error, both over `unit`."""
            rows, predicted = held_out(self.results[each])
            row_weights = weight[rows] if weight[rows].any() else np.ones(len(rows))
            misses, distinct_weights = (
                (y[rows] - predicted) / unit,
                row_weights[np.unique(rows, return_index=True)[1]],
            )
            error = weights.deviation(misses, row_weights) * float(
                np.linalg.norm(distinct_weights) / distinct_weights.sum()
            )
            return weights.mean(misses, row_weights), error

        # The least scatter is the rows' own, and a poor model's larger one is no excuse.
        short, standard_error = (
            shortfall(candidate)[0],
            min(shortfall(each)[1] for each in self.results),
        )
        rows = held_out(self.results[candidate])[0]
        mean, size = (float(each[rows] @ weight[rows]) for each in (y, np.abs(y)))
        # Where the signs largely cancel, a share of the total means nothing.
        bias = -short * unit * weight[rows].sum() / mean if abs(mean) > size / 2 else np.nan
        return Total(bias, abs(short) <= TOTAL_SLACK * standard_error + 1e-9)

    def delta(self, candidate: Candidate) -> float:
        """δ at the stopping round, as the median over the folds. NaN for a loss without one."""
        last = self.rounds(candidate) - 1
        models = (result.model for result in self.results[candidate])
        return float(np.median(np.array([m and m.delta(last) for m in models], float)))


def _log_ratios(errors: Floats) -> Floats:
    """log(errors[0] / errors[1]), which varies less between folds than the difference."""
    least = LEAST_FOLD_ERROR * np.median(errors, axis=1).max() or 1e-300
    first, second = np.log(np.maximum(errors, least))
    return np.asarray(first - second)
