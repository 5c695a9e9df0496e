"""Which loss suits a table: the usual one against the others, on the same folds."""

from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import pandas as pd

from gbviz.data.arguments import check_whole
from gbviz.data.dataset import Dataset
from gbviz.errors import InputError
from gbviz.models.parameters import Delta
from gbviz.models.settings import Settings
from gbviz.models.tasks import task_for
from gbviz.studies.folds import Split, SplitKind
from gbviz.studies.inputs import as_dataset, check_learnable, tree_settings
from gbviz.studies.progress import Study, finish, part
from gbviz.studies.stopping import MAX_ROUNDS
from gbviz.studies.suspects.search import suspects_study
from gbviz.studies.verdict import race
from gbviz.studies.verdict.aims import YOURS, Aim, Candidate, Yardstick, check_aim
from gbviz.studies.verdict.outcome import Verdict, Writer
from gbviz.studies.verdict.sample import Sample
from gbviz.studies.verdict.scores import Standing
from gbviz.studies.verdict.trials import Field

if TYPE_CHECKING:
    from gbviz.models.owner import Owner

AT_RANDOM = Split()
FIRST_SHARE, SEARCH_END, RACE_END = 0.04, 0.3, 0.95  # of the work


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
    held_out = Split.by(split, split_column)
    if model is not None:
        from gbviz.models.owner import owner_of  # slow to load

        task = _task_left_to(model, trees, max_rounds, task)
    dataset = as_dataset(X, y, task)
    owner = None
    if model is not None:
        owner = owner_of(model, held_out.without_groups(dataset), random_state)
    kind = task_for(dataset.classes)
    settings = Settings(kind.baseline, task=kind, random_state=random_state, n_jobs=n_jobs, **trees)
    given = dataset, settings, held_out, max_rounds, aim
    return finish(verdict_study(*given, fits=settings, owner=owner, sample_weight=sample_weight))


def _task_left_to(model: Any, trees: dict[str, Any], max_rounds: int, task: str) -> str:
    """The model's task, once it is clear that no argument claims what the model decides."""
    from gbviz.models.owner import task_of  # slow to load

    clashes = [name for name, value in trees.items() if value != getattr(Settings, name)]
    if max_rounds != MAX_ROUNDS:
        clashes.append("max_rounds")
    if task not in ("auto", task_of(model)):
        clashes.append("task")
    if clashes:
        raise InputError(f"model decides {clashes[0]}, so leave that out, or set it there.")
    return task_of(model)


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
    task = settings.task
    check_aim(aim, task)
    check_whole("max_rounds", max_rounds, 1)
    check_learnable(dataset, task, "Comparing losses")
    searching = replace(tree_settings(settings), n_jobs=1)
    fits = owner.settings if owner else replace(fits or searching, n_jobs=1)
    limit = None if owner else max_rounds
    sample = Sample.of(dataset, settings, split, sample_weight)
    examples = sample.examples(fits)
    field = Field(
        sample.data, examples, sample.folds, sample.units, fits, limit, settings.threads, owner
    )
    writer = Writer.of(dataset, sample, split, searching, owner)

    def yardstick_for(found: pd.DataFrame) -> Yardstick:
        baseline = YOURS if owner else Candidate(task.baseline)
        return Yardstick.of(aim, task, found.iloc[sample.rows], sample.given_weight, baseline)

    begun = 0.0
    if suspects is None:
        unknown = pd.DataFrame(
            {"observed": dataset.labels, "suspect": False, "score": 0, "hint": ""}
        )
        rough = yardstick_for(unknown)
        if on_partial:
            first = yield from part(race.first_look(field, rough), 0, FIRST_SHARE)
            # What codes cost is told from the search's residuals, so they wait for it.
            on_partial(replace(writer, codes=()).verdict(first, unknown, is_provisional=True))
            begun = FIRST_SHARE
        search = race.beside(suspects_study(dataset, searching), field, rough)
        suspects = yield from part(search, begun, SEARCH_END)
        begun = SEARCH_END

    def tell(standing: Standing) -> None:
        if on_partial:
            on_partial(writer.verdict(standing, suspects, is_provisional=True))

    study = race.race(field, yardstick_for(suspects), tell if on_partial else None)
    standing = yield from part(study, begun, RACE_END)
    stand_in = yield from part(race.stand_in(standing), RACE_END, 1)
    yield 1.0
    return writer.verdict(standing, suspects, stand_in)
