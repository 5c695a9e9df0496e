"""Which loss suits a table: the usual one against the others, on the same folds."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from gbviz.arrays import Ints
from gbviz.data.arguments import check_whole
from gbviz.data.codes import cap_notes, code_sentences, find_codes
from gbviz.data.dataset import Dataset
from gbviz.models.examples import Examples
from gbviz.models.fitting import Fit
from gbviz.models.model import Model
from gbviz.models.parameters import Delta
from gbviz.models.settings import Settings
from gbviz.models.tasks import task_for
from gbviz.studies.folds import (
    Split,
    SplitKind,
    copy_units,
    fold_generator,
    make_folds,
    split_units,
)
from gbviz.studies.inputs import affordable_rows, as_dataset, check_learnable, tree_settings
from gbviz.studies.progress import Study, finish, part
from gbviz.studies.stopping import MAX_ROUNDS
from gbviz.studies.suspects.search import suspects_study
from gbviz.studies.verdict import recipes, sentences
from gbviz.studies.verdict.aims import Aim, Candidate, Yardstick, check_aim
from gbviz.studies.verdict.confusion import confusion_of
from gbviz.studies.verdict.headline import Headline
from gbviz.studies.verdict.leaks import find_leaks
from gbviz.studies.verdict.scores import Resampling, choose, peers_of, score_table
from gbviz.studies.verdict.trials import mean_curves, predictions_of, run_trials

AT_RANDOM = Split()
SEARCH_SHARE = 0.3  # of the work


@dataclass(frozen=True, eq=False)
class Verdict:
    """The outcome of `compare_losses`.

    Attributes
    ----------
    verdict : three plain lines: what is wrong with the data, what to do, and what that gains
    notes : what else to know before following it
    best : the name of a loss, or None for no clear difference
    settings : those of the recommended model: the best, or else the better bet
    without_suspects : whether to train it without the rows that `find_suspects` flags
    gbviz_code, xgboost_code : Python that trains it on `X` and `y`
    scores : a row for each `loss`, the least MAE first. The `error` ranks them, and `gain` is the
        share by which it is below squared error's. `gain`, `mae`, `rmse`, `r2` and `difference`
        (MAE less that of squared error) each have a 95% interval, such as `mae_low` to
        `mae_high`. `rounds` and `delta` are those to use, and `total_bias` is the share by which
        the predicted total misses the observed one. For classes, `error` is the error rate, `gain`
        is over log-loss, and `accuracy`, `balanced_accuracy` and `log_loss` follow.
    curves : the held-out `error`, and `mae` or `own_loss`, of each `loss` at each `round`
    confusion : for classes, the recommended model's held-out rows by label and predicted class
    method : how the scores came about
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
    # The rest is for later steps, and not public.
    aim: Aim
    evidence: str  # the statistics behind the advice, in a sentence or two
    measure: str  # the name of the `error`
    constant_error: float
    suspects: pd.DataFrame
    model: Model  # the recommended one, fitted to the rows compared
    predictions: pd.DataFrame  # out of fold, by row number. A row recurs in every repeat.

    @property
    def chosen(self) -> Candidate:
        return Candidate(self.settings.loss, self.without_suspects)

    def __repr__(self) -> str:
        return "\n".join((self.verdict, *(f"Note: {note}" for note in self.notes)))


def compare_losses(
    X: Any,
    y: Any,
    *,
    task: str = "auto",
    aim: Aim = "typical",
    engine: str = "gbviz",
    split: SplitKind = "random",
    split_column: Any = None,
    delta: Delta = "auto",
    learning_rate: float = 0.1,
    max_depth: int | None = 3,
    min_samples_leaf: int = 5,
    max_rounds: int = MAX_ROUNDS,
    random_state: int | None = 0,
) -> Verdict:
    """Cross-validates squared error, or log-loss, against other losses, and says which to use.

    Parameters
    ----------
    task : "regression", "classification", or "auto": classes for text, truth values and categories
    aim : "typical", for predictions that are used one by one, which compares the robust losses;
        or "mean", for predictions that are added up, which compares those that keep the total.
        Classes have no aim.
    engine : "gbviz" or "xgboost"
    split : "random"; "time", to predict later rows from earlier ones; or "group", to keep the
        rows of a group on one side of each split
    split_column : the times or groups: a column of `X` by name, or one value for each row. Times
        that are named stay a feature, and values never become one. Without it, time is row order.
    delta, learning_rate, max_depth, min_samples_leaf : as in `BoostingRegressor`
    max_rounds : the most rounds to try while the held-out error keeps falling
    random_state : seeds the folds
    """
    dataset = as_dataset(X, y, task)
    kind = task_for(dataset.classes)
    settings = Settings(
        task=kind,
        loss=kind.baseline,
        engine=engine,
        delta=delta,
        learning_rate=learning_rate,
        max_depth=max_depth,
        min_samples_leaf=min_samples_leaf,
        random_state=random_state,
    )
    held_out = Split.by(split, split_column)
    return finish(verdict_study(dataset, settings, held_out, max_rounds, aim))


def verdict_study(
    dataset: Dataset,
    settings: Settings,
    split: Split = AT_RANDOM,
    max_rounds: int = MAX_ROUNDS,
    aim: Aim = "typical",
    suspects: pd.DataFrame | None = None,
) -> Study[Verdict]:
    """Uses every row, held out or not. Of `settings`, the loss and the rounds are ignored.

    The `suspects` are searched for, unless the caller has them already.
    """
    check_aim(aim, task := settings.task)
    check_whole("max_rounds", max_rounds, 1)
    check_learnable(dataset, task, "Comparing losses")
    settings, rng = tree_settings(settings), fold_generator(settings.random_state)
    rows = _sample_rows(dataset, rng)
    units = split_units(dataset.features, split)[rows]
    sample = split.without_groups(dataset.take(rows))
    if split.kind == "random":
        # Held out apart, equal rows of different classes would each teach the other's opposite.
        units = copy_units(sample.features, sample.target * (not task.classes))
    distinct = len(np.unique(units))
    folds = make_folds(units, task.strata(sample.target), split, rng)

    searched = SEARCH_SHARE * (suspects is None)
    if suspects is None:
        suspects = yield from part(suspects_study(dataset, settings), 0, searched)
    yardstick = Yardstick.of(aim, task, suspects.iloc[rows])
    examples = Examples.of(sample.features, sample.target)
    study = run_trials(examples, folds, settings, yardstick, max_rounds)
    trials = yield from part(study, searched, 1)

    resampling, scored = Resampling.of(folds, distinct), np.concatenate([f.test for f in folds])
    scores = score_table(trials, scored, yardstick, resampling)
    choice = choose(scores, yardstick)
    chosen, constant = choice.candidate, yardstick.of_a_constant(folds)
    settings = replace(settings, loss=chosen.loss, n_estimators=int(choice.row["rounds"]))
    curves = {candidate: mean_curves(own, yardstick) for candidate, own in trials.items()}
    leaks, curve = find_leaks(sample), curves[chosen][yardstick.stops_by].to_numpy()
    codes = find_codes(dataset)
    sure = [code for code in codes if not code.is_doubtful]
    predicted = {candidate: predictions_of(own) for candidate, own in trials.items()}
    confusion = confusion_of(yardstick, scored, predicted[chosen]) if task.classes else None
    headline = Headline(choice, yardstick, constant, suspects, sure, bool(leaks), confusion)
    notes = (
        *leaks,
        *code_sentences([code for code in codes if code.is_doubtful]),
        *cap_notes(dataset),
        *(
            sentences.total_notes(choice, dataset.target_name)
            if confusion is None
            else sentences.recall_notes(confusion)
        ),
        *(() if headline.coded_labels else sentences.curve_notes(curve, max_rounds)),
        *sentences.warning_notes(trials),
        *sentences.size_notes(len(sample), len(dataset)),
        *sentences.copy_notes((len(rows) - distinct) * (split.kind == "random"), len(rows), task),
    )
    train = examples.take(chosen.rows(np.arange(len(rows)), yardstick.suspect))
    model, peers = Fit(settings, train).model(), peers_of(chosen, trials, resampling)
    recipe = settings, model.encoder.columns, chosen.without_suspects
    ends_at = settings.penalty(model.loss_after()) if task.classes else choice.row["delta"]
    yield 1.0
    return Verdict(
        # As 0 and 1, since released scripts print every column but the loss as a number.
        scores=scores.astype(dict.fromkeys(scores.select_dtypes(bool), int)),
        best=chosen.loss if choice.is_clear else None,
        verdict=str(headline),
        notes=notes,
        curves=pd.concat(curves, names=[*Candidate._fields, "round"]).reset_index(),
        settings=settings,
        method=sentences.method_text(folds, split, sample, settings.engine, yardstick),
        gbviz_code=recipes.gbviz_code(*recipe),
        xgboost_code=recipes.xgboost_code(settings, ends_at, *recipe[1:]),
        without_suspects=chosen.without_suspects,
        confusion=confusion,
        aim=aim,
        evidence=sentences.evidence_text(scores, choice, peers, settings),
        measure=yardstick.measure,
        constant_error=constant,
        suspects=suspects,
        model=model,
        predictions=pd.DataFrame({c: list(p.T) for c, p in predicted.items()}, rows[scored]),
    )


def _sample_rows(dataset: Dataset, rng: np.random.Generator) -> Ints:
    size = min(len(dataset), affordable_rows(dataset))
    return np.sort(rng.choice(len(dataset), size, replace=False))
