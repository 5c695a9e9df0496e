"""The rows that a comparison can afford, and their folds."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from gbviz.arrays import Floats, Ints
from gbviz.core import weights
from gbviz.data.dataset import Dataset
from gbviz.errors import InputError
from gbviz.models.examples import Examples
from gbviz.models.inputs import check_weight
from gbviz.models.settings import Settings
from gbviz.studies import folds
from gbviz.studies.folds import Fold, Split
from gbviz.studies.inputs import affordable_rows, check_learnable

SMALL_TABLE, LARGE_TABLE = 500, 2_000  # rows; the fewer, the more a score depends on the folds
NOTABLE_COPIES = 0.02  # of the rows
FEW_ROWS = 100


@dataclass(frozen=True, eq=False)
class Sample:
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
            # Held out apart, equal rows of different classes would each teach the other's opposite.
            units = folds.copy_units(data.features, np.zeros(size) if task.classes else data.target)
            notes += _copy_notes(size - len(set(units)), data)
        count = 1 if split.kind == "time" or size >= LARGE_TABLE else 4 if size < SMALL_TABLE else 2
        strata = folds.strata_of(data.target, task)
        repeats = [folds.make_folds(units, strata, split, rng) for _ in range(count)]
        if task.classes:
            _check_classes(data.target, repeats)

        # A user's XGBoost settings may count on the size of the weights.
        fitted = weights.take(given if settings.native else weight, rows)
        examples = Examples.of(data.features, data.target, task.weighted(data.target, fitted))
        return cls(data, examples, rows, repeats, len(set(units)), weights.take(given, rows), notes)


def _check_classes(y: Floats, repeats: list[list[Fold]]) -> None:
    scored = np.concatenate([fold.test for fold in repeats[0]])
    trained = [fold.train for repeat in repeats for fold in repeat]
    if not all(np.ptp(y[rows]) for rows in (scored, *trained)):
        raise InputError(
            "This split leaves only one class to train on or to score, as when the rows are "
            "sorted by class. Split by another column, or at random."
        )


def _size_notes(used: int, usable: Ints) -> list[str]:
    if used < len(usable):
        return [
            f"The comparison used a random sample of {used:,} of the {len(usable):,} rows. "
            "The whole table may gain from more rounds."
        ]
    if used < FEW_ROWS:
        return [f"{used} rows are too few to tell the losses apart, unless they differ greatly."]
    return []


def _copy_notes(copies: int, data: Dataset) -> list[str]:
    if copies <= NOTABLE_COPIES * len(data):
        return []
    are = "have the same features as" if data.classes else "are exact copies of"
    return [
        f"{copies:,} of {len(data):,} rows {are} another row. Each was held out together "
        "with its original, so that the scores do not reward remembering."
    ]
