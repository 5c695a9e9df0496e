"""The rows that a comparison can afford, and their folds."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from gbviz.arrays import Floats, Ints
from gbviz.core import weights
from gbviz.data.dataset import Dataset
from gbviz.models.examples import Examples
from gbviz.models.inputs import check_weight
from gbviz.models.settings import Settings
from gbviz.models.tasks import Task
from gbviz.studies import folds
from gbviz.studies.folds import Fold, Split
from gbviz.studies.inputs import affordable_rows, check_learnable

# The fewer the rows, the more a score depends on the folds, and the cheaper another repeat is.
SMALL_TABLE, LARGE_TABLE = 500, 2_000  # rows
SMALL_TABLE_REPEATS, MEDIUM_TABLE_REPEATS = 4, 2
NOTABLE_COPIES = 0.02  # of the rows; fewer could hardly move a score, so they get no note
FEW_ROWS = 100  # with fewer, the intervals are wider than most differences between losses


@dataclass(frozen=True, eq=False)
class Sample:
    """The rows on which losses are compared, encoded once, with the folds of each repeat."""

    data: Dataset
    examples: Examples
    rows: Ints  # where they are in the whole table
    repeats: list[list[Fold]]
    unit_count: int  # of the rows, groups or times that are held out whole
    weight: Floats  # as it was given, if it was
    notes: list[str]

    @classmethod
    def of(
        cls, dataset: Dataset, settings: Settings, split: Split, sample_weight: Any = None
    ) -> "Sample":
        """Draws as many rows of positive weight as a fit can afford, and makes their folds."""
        task, rng = settings.task, folds.fold_generator(settings.random_state)
        weight = check_weight(sample_weight, len(dataset))
        given = np.resize(np.asarray(sample_weight, float), len(weight))
        rows = usable = np.flatnonzero(weights.counts(weight, len(dataset)))
        if len(usable) > affordable_rows(dataset):
            rows = np.sort(rng.choice(usable, affordable_rows(dataset), replace=False))
        data, size = split.without_groups(dataset.take(rows)), len(rows)
        if len(usable) < len(dataset):
            check_learnable(data, task, "Apart from rows that weigh 0, comparing losses")

        units, notes = folds.split_units(dataset.features, split)[rows], _size_notes(size, usable)
        if split.kind == "random":
            units = folds.copy_units(data.features, task.labels_telling_copies_apart(data.target))
            notes += _copy_notes(size - len(set(units)), size, task)
        strata, count = task.fold_strata(data.target), _repeat_count(size, split)
        repeats = [folds.make_folds(units, strata, split, rng) for _ in range(count)]
        scored = np.concatenate([fold.test for fold in repeats[0]])
        trained = [fold.train for repeat in repeats for fold in repeat]
        task.check_folds(data.target[part] for part in (scored, *trained))

        # A user's XGBoost settings may count on the size of the weights.
        fitted = weights.take(given if settings.native else weight, rows)
        examples = Examples.of(data.features, data.target, task.weighted(data.target, fitted))
        return cls(data, examples, rows, repeats, len(set(units)), weights.take(given, rows), notes)


def _repeat_count(rows: int, split: Split) -> int:
    """How often to repeat the cross-validation. A time split has only one set of folds."""
    if split.kind == "time" or rows >= LARGE_TABLE:
        return 1
    return SMALL_TABLE_REPEATS if rows < SMALL_TABLE else MEDIUM_TABLE_REPEATS


def _size_notes(used: int, usable: Ints) -> list[str]:
    """A note if the table was sampled, or is too small to tell losses apart."""
    if used < len(usable):
        return [
            f"The comparison used a random sample of {used:,} of the {len(usable):,} rows. "
            "The whole table may gain from more rounds."
        ]
    if used < FEW_ROWS:
        return [f"{used} rows are too few to tell the losses apart, unless they differ greatly."]
    return []


def _copy_notes(copies: int, rows: int, task: Task) -> list[str]:
    """A note on how duplicated rows were held out, if there are many."""
    if copies <= NOTABLE_COPIES * rows:
        return []
    return [
        f"{copies:,} of {rows:,} rows {task.phrases.copies} another row. Each was held out "
        "together with its original, so that the scores do not reward remembering."
    ]
