"""Which loss suits a table: squared error against the robust losses, on the same folds."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from gbviz.arrays import Ints
from gbviz.data.arguments import check_whole
from gbviz.data.dataset import Dataset
from gbviz.models.examples import Examples
from gbviz.models.fitting import Fit
from gbviz.models.model import Model
from gbviz.models.parameters import Delta
from gbviz.models.settings import Settings
from gbviz.studies.folds import (
    Split,
    SplitKind,
    copy_units,
    fold_generator,
    make_folds,
    split_units,
)
from gbviz.studies.inputs import affordable_rows, as_dataset, check_learnable, tree_settings
from gbviz.studies.progress import Study, finish
from gbviz.studies.stopping import MAX_ROUNDS
from gbviz.studies.verdict import recipes, sentences
from gbviz.studies.verdict.leaks import find_leaks
from gbviz.studies.verdict.scores import BASELINE, Resampling, clear_winner, peers_of, score_table
from gbviz.studies.verdict.trials import mean_curve, run_trials

AT_RANDOM = Split()


@dataclass(frozen=True, eq=False)
class Verdict:
    """The outcome of `compare_losses`.

    Attributes
    ----------
    scores : a row for each `loss`, the least MAE first. `mae`, `rmse`, `r2` and `difference`
        (MAE less that of squared error) each have a 95% interval, such as `mae_low` to
        `mae_high`. `rounds` and `delta` are those to use, and `total_bias` is the share by which
        the predicted total misses the observed one.
    best : the name of a loss, or None for no clear difference
    verdict : the advice, in plain text
    notes : what else to know before following it
    curves : the held-out `mae` of each `loss` at each `round`
    settings : those of the recommended model, which uses squared error if `best` is None
    method : how the scores came about
    gbviz_code, xgboost_code : Python that trains the recommended model on `X` and `y`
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
    # For later steps, and not public: the recommended model, fitted to all the rows compared, and
    # each loss's out-of-fold predictions by row number. A row recurs in every repeat.
    model: Model
    predictions: pd.DataFrame

    def __repr__(self) -> str:
        return "\n".join((self.verdict, *(f"Note: {note}" for note in self.notes)))


def compare_losses(
    X: Any,
    y: Any,
    *,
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
    """Cross-validates squared error against the robust losses, and says which to use.

    Parameters
    ----------
    engine : "gbviz" or "xgboost"
    split : "random"; "time", to predict later rows from earlier ones; or "group", to keep the
        rows of a group on one side of each split
    split_column : the times or groups: a column of `X` by name, or one value for each row. Times
        that are named stay a feature, and values never become one. Without it, time is row order.
    delta, learning_rate, max_depth, min_samples_leaf : as in `BoostingRegressor`
    max_rounds : the most rounds to try while the held-out error keeps falling
    random_state : seeds the folds
    """
    settings = Settings(
        engine=engine,
        delta=delta,
        learning_rate=learning_rate,
        max_depth=max_depth,
        min_samples_leaf=min_samples_leaf,
        random_state=random_state,
    )
    held_out = Split.by(split, split_column)
    return finish(verdict_study(as_dataset(X, y), settings, held_out, max_rounds))


def verdict_study(
    dataset: Dataset, settings: Settings, split: Split = AT_RANDOM, max_rounds: int = MAX_ROUNDS
) -> Study[Verdict]:
    """Uses every row, held out or not. Of `settings`, the loss and the rounds are ignored."""
    check_whole("max_rounds", max_rounds, 1)
    check_learnable(dataset, settings.task, "Comparing losses")
    rng = fold_generator(settings.random_state)
    rows = _sample_rows(dataset, rng)
    units = split_units(dataset.features, split)[rows]
    sample = split.without_groups(dataset.take(rows))
    copies = 0
    if split.kind == "random":
        units = copy_units(sample.features, sample.target)
        copies = len(units) - len(np.unique(units))
    folds = make_folds(units, settings.task.strata(sample.target), split, rng)
    examples, settings = Examples.of(sample.features, sample.target), tree_settings(settings)
    trials = yield from run_trials(examples, folds, settings, max_rounds)

    resampling = Resampling.of(folds, len(np.unique(units)))
    scored = np.concatenate([fold.test for fold in folds])
    scores = score_table(trials, examples.y[scored], resampling)
    best = clear_winner(scores)
    chosen = scores[scores["loss"] == (best or BASELINE)].iloc[0]
    settings = replace(settings, loss=chosen["loss"], n_estimators=int(chosen["rounds"]))
    peers = peers_of(settings.loss, trials, resampling)
    notes = (
        *find_leaks(sample),
        *sentences.total_notes(scores, settings.loss, dataset.target_name),
        *sentences.curve_notes(mean_curve(trials[settings.loss]), max_rounds),
        *sentences.warning_notes(trials),
        *sentences.size_notes(len(sample), len(dataset)),
        *sentences.copy_notes(copies, len(sample)),
    )
    model = Fit(settings, examples).model()
    columns = model.encoder.columns
    predicted = {loss: np.concatenate([t.predicted for t in own]) for loss, own in trials.items()}
    means = {loss: pd.Series(mean_curve(own), name="mae") for loss, own in trials.items()}
    yield 1.0
    return Verdict(
        scores=scores,
        best=best,
        verdict=sentences.verdict_text(scores, best, peers, settings, dataset.target_name),
        notes=notes,
        curves=pd.concat(means, names=["loss", "round"]).reset_index(),
        settings=settings,
        method=sentences.method_text(folds, split, sample, settings.engine),
        gbviz_code=recipes.gbviz_code(settings, columns),
        xgboost_code=recipes.xgboost_code(settings, chosen["delta"], columns),
        model=model,
        predictions=pd.DataFrame(predicted, rows[scored]),
    )


def _sample_rows(dataset: Dataset, rng: np.random.Generator) -> Ints:
    size = min(len(dataset), affordable_rows(dataset))
    return np.sort(rng.choice(len(dataset), size, replace=False))
