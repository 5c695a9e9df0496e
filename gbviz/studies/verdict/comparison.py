"""Which loss suits a table: the usual one against the others, on the same folds."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from gbviz.core import weights
from gbviz.data.arguments import check_whole
from gbviz.data.codes import Code, cap_notes, code_sentences, find_codes
from gbviz.data.dataset import Dataset
from gbviz.errors import InputError
from gbviz.models.examples import Examples
from gbviz.models.inputs import check_weight
from gbviz.models.parameters import Delta
from gbviz.models.settings import Settings
from gbviz.models.tasks import task_for
from gbviz.studies import folds as folding
from gbviz.studies.folds import Split, SplitKind
from gbviz.studies.inputs import affordable_rows, as_dataset, check_learnable, tree_settings
from gbviz.studies.progress import Study, finish, part
from gbviz.studies.stopping import FIRST_LOOK, MAX_ROUNDS
from gbviz.studies.suspects.search import suspects_study
from gbviz.studies.verdict import race, sentences
from gbviz.studies.verdict.aims import YOURS, Aim, Candidate, Yardstick, check_aim
from gbviz.studies.verdict.headline import Headline
from gbviz.studies.verdict.leaks import find_leaks
from gbviz.studies.verdict.recipes import Recipe
from gbviz.studies.verdict.scores import Standing, confusion_of
from gbviz.studies.verdict.trials import Field, delta_at, mean_curves, predictions_of

if TYPE_CHECKING:
    from gbviz.models.owner import Owner

AT_RANDOM = Split()
FIRST_SHARE, SEARCH_END, RACE_END = 0.04, 0.3, 0.95  # of the work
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


def compare_losses(
    X: Any,
    y: Any,
    *,
    model: Any = None,
    sample_weight: Any = None,
    task: str = "auto",
    aim: Aim = "typical",
    engine: str = "gbviz",
    split: SplitKind = "random",
    split_column: Any = None,
    delta: Delta = "auto",
    learning_rate: float = 0.1,
    max_depth: int | None = 3,
    min_samples_leaf: int = 5,
    l2_regularization: Delta = "auto",
    min_split_gain: float = 0.0,
    power: float = 1.5,
    max_rounds: int = MAX_ROUNDS,
    random_state: int | None = 0,
    n_jobs: int | None = -1,
) -> Verdict:
    """Cross-validates squared error, or log-loss, against other losses, and says which to use.

    Parameters
    ----------
    model : an estimator of XGBoost or gbviz, fitted or not. The other losses get its settings and
        rounds, and their gain is over a copy of it. It is left as it is.
    sample_weight : one for each row, which counts in the fits and in the scores
    task : "regression", "classification", or "auto": classes for text, truth values and categories
    aim : "typical", for predictions that are used one by one, which compares the robust losses;
        or "mean", for predictions that are added up, which compares those that keep the total.
        Classes have no aim.
    engine : "gbviz" or "xgboost"
    split : "random"; "time", to predict later rows from earlier ones; or "group", to keep the
        rows of a group on one side of each split
    split_column : the times or groups: a column of `X` by name, or one value for each row. Times
        that are named stay a feature, and values never become one. Without it, time is row order.
    delta, learning_rate, …, power : as in `BoostingRegressor`
    max_rounds : the most rounds to try while the held-out error keeps falling
    random_state : seeds the folds
    n_jobs : threads, or -1 for all cores. It changes no result.
    """
    trees: dict[str, Any] = {
        "engine": engine, "delta": delta, "learning_rate": learning_rate, "max_depth": max_depth,
        "min_samples_leaf": min_samples_leaf, "l2_regularization": l2_regularization,
        "min_split_gain": min_split_gain, "power": power,
    }  # fmt: skip
    held_out, owner, seed = Split.by(split, split_column), None, random_state
    if model is not None:
        from gbviz.models.owner import owner_of, task_of  # slow to load

        clash = [name for name, value in trees.items() if value != getattr(Settings, name)]
        clash += ["max_rounds"] * (max_rounds != MAX_ROUNDS)
        if clash := clash + ["task"] * (task not in ("auto", task := task_of(model))):
            raise InputError(f"model decides {clash[0]}, so leave that out, or set it there.")
    kind = task_for((dataset := as_dataset(X, y, task)).classes)
    if model is not None:
        owner = owner_of(model, held_out.without_groups(dataset), seed)
    settings = Settings(task=kind, loss=kind.baseline, random_state=seed, n_jobs=n_jobs, **trees)
    given = dataset, settings, held_out, max_rounds, aim
    return finish(verdict_study(*given, fits=settings, owner=owner, sample_weight=sample_weight))


def verdict_study(
    dataset: Dataset,
    settings: Settings,
    split: Split = AT_RANDOM,
    max_rounds: int = MAX_ROUNDS,
    aim: Aim = "typical",
    suspects: pd.DataFrame | None = None,
    on_partial: Callable[[Verdict], None] | None = None,
    *,
    fits: Settings | None = None,
    owner: "Owner | None" = None,
    sample_weight: Any = None,
) -> Study[Verdict]:
    """Uses every row, held out or not, on the threads of `settings.n_jobs`.

    The candidates have the `owner`'s settings, or `fits`, or else `tree_settings(settings)`.
    The `suspects` are searched for, unless the caller has them already. `on_partial` is given
    provisional verdicts on the caller's thread, the first of them before that search.
    """
    check_aim(aim, task := settings.task)
    check_whole("max_rounds", max_rounds, 1)
    check_learnable(dataset, task, "Comparing losses")
    search = replace(tree_settings(settings), n_jobs=1)
    rng = folding.fold_generator(settings.random_state)
    weight = check_weight(sample_weight, len(dataset))
    usable = np.flatnonzero(weights.counts(weight, len(dataset)))
    rows = np.sort(rng.choice(usable, min(len(usable), affordable_rows(dataset)), replace=False))
    units = folding.split_units(dataset.features, split)[rows]
    sample = split.without_groups(dataset.take(rows))
    if len(usable) < len(dataset):
        check_learnable(sample, task, "Apart from rows that weigh 0, comparing losses")
    if split.kind == "random":
        # Held out apart, equal rows of different classes would each teach the other's opposite.
        units = folding.copy_units(sample.features, sample.target * (not task.classes))
    folds = folding.make_folds(units, task.strata(sample.target), split, rng)

    fits, distinct = owner.settings if owner else replace(fits or search, n_jobs=1), len(set(units))
    # As given, for an owner's model may count on their size.
    given = np.resize(np.asarray(sample_weight, float), len(weight))
    given, weight = weights.take(given, rows), weights.take(weight, rows)
    weight = fits.task.weighted(sample.target, given if fits.native else weight)
    examples, most = (
        Examples.of(sample.features, sample.target, weight),
        None if owner else max_rounds,
    )
    field = Field(sample, examples, folds, distinct, fits, most, settings.threads, owner)
    baseline, leaks = YOURS if owner else Candidate(task.baseline), find_leaks(sample)
    codes = find_codes(dataset)
    notes = (
        *leaks,
        *code_sentences([code for code in codes if code.is_doubtful]),
        *cap_notes(dataset),
        *sentences.size_notes(len(rows), len(usable)),
        *sentences.copy_notes((len(rows) - distinct) * (split.kind == "random"), len(rows), task),
        *(owner.notes if owner else ()),
    )

    def tell(standing: Standing) -> None:
        if on_partial:
            on_partial(_verdict(standing, found, codes, bool(leaks), notes, search))

    unknown = {"observed": dataset.labels, "suspect": False, "score": 0, "hint": ""}
    found, begun = (pd.DataFrame(unknown), SEARCH_END) if suspects is None else (suspects, 0)
    if suspects is None:
        rough = Yardstick.of(aim, task, found.iloc[rows], given, baseline)
        if on_partial:
            short = replace(field, max_rounds=most and min(most, FIRST_LOOK))
            first = short.run(field.candidates(rough), folds[: race.FIRST_FOLDS], rough, keep=True)
            tell(Standing((yield from part(first, 0, FIRST_SHARE)), rough, short))
        study = race.beside(suspects_study(dataset, search), field, rough)
        found = yield from part(study, FIRST_SHARE * bool(on_partial), begun)
    yardstick = Yardstick.of(aim, task, found.iloc[rows], given, baseline)
    standing = yield from part(race.race(field, yardstick, on_partial and tell), begun, RACE_END)
    stand_in = yield from part(race.stand_in(standing), RACE_END, 1)
    yield 1.0
    return _verdict(standing, found, codes, bool(leaks), notes, search, split, stand_in)


def _verdict(
    standing: Standing, suspects: pd.DataFrame, codes: Sequence[Code], has_leaks: bool,
    notes: tuple[str, ...], search: Settings, split: Split | None = None, stand_in: Any = None,
) -> Verdict:  # fmt: skip
    """Without the `split`, which only the finished method names, it is provisional."""
    trials, yardstick, field = standing.trials, standing.yardstick, standing.field
    scores, choice, settings = standing.scores, standing.choice, standing.advised
    chosen, folds = choice.candidate, field.folds[: scores["folds"].max()]
    own, constant = trials[chosen], yardstick.of_a_constant(folds)
    curves = {candidate: mean_curves(each, yardstick) for candidate, each in trials.items()}
    confusion = confusion_of(yardstick, *predictions_of(own)) if field.data.classes else None
    sure = [code for code in codes if not code.is_doubtful and "residual" in suspects]
    headline = Headline(choice, yardstick, constant, suspects, sure, has_leaks, confusion)
    more = sentences.miss_notes(choice, field.data.target_name, confusion)
    method = f"So far, {len(folds)} of up to {len(field.folds)} folds are done."
    if split:
        method = sentences.method_text(folds, split, field.data, settings.engine, yardstick)
        if not (headline.coded_labels or chosen == YOURS):
            curve = curves[chosen][yardstick.stops_by].to_numpy()
            more += sentences.curve_notes(curve, field.max_rounds or settings.n_estimators)
    ends = delta_at(own, settings.n_estimators), own[0].unit
    rest = search if chosen.without_suspects else None, bool(len(yardstick.weight))
    recipe, kept = Recipe(settings, field.examples.encoder.columns, *ends, *rest), chosen == YOURS
    return Verdict(
        # As 0 and 1, since released scripts print every column but the loss as a number.
        scores=scores.astype(dict.fromkeys(scores.select_dtypes(bool), int)),
        best=chosen.loss if choice.is_clear else None,
        verdict=str(headline),
        notes=(*notes, *more, *sentences.warning_notes(trials)),
        curves=pd.concat(curves, names=[*Candidate._fields, "round"]).reset_index(),
        settings=settings,
        method=method + " XGBoost's own pseudo-Huber scored within noise too." * bool(stand_in),
        gbviz_code=NO_CHANGE if kept else recipe.gbviz_code(),
        xgboost_code=NO_CHANGE if kept else recipe.xgboost_code(stand_in),
        without_suspects=chosen.without_suspects,
        confusion=confusion,
        is_provisional=not split,
        aim=yardstick.aim,
        evidence=sentences.evidence_text(scores, choice, standing.peers(chosen), settings),
        measure=yardstick.measures[yardstick.aim],
        constant_error=constant,
        suspects=suspects,
        chosen=chosen,
    )
