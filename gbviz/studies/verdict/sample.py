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
from gbviz.studies.folds import Fold, Split, copy_units, fold_generator, make_folds, split_units
from gbviz.studies.inputs import affordable_rows, check_learnable
from gbviz.studies.verdict.sentences import copy_notes, size_notes


@dataclass(frozen=True, eq=False)
class Sample:
    data: Dataset
    rows: Ints  # where they are in the whole table
    folds: list[Fold]
    units: int  # how many the folds deal
    weight: Floats
    given_weight: Floats  # not rescaled, for an owner's model may count on its size
    notes: list[str]

    @classmethod
    def of(cls, dataset: Dataset, settings: Settings, split: Split, sample_weight: Any) -> "Sample":
        task = settings.task
        rng = fold_generator(settings.random_state)
        weight = check_weight(sample_weight, len(dataset))
        given = np.resize(np.asarray(sample_weight, float), len(weight))
        usable = np.flatnonzero(weights.counts(weight, len(dataset)))
        size = min(len(usable), affordable_rows(dataset))
        rows = np.sort(rng.choice(usable, size, replace=False))
        units = split_units(dataset.features, split)[rows]
        data = split.without_groups(dataset.take(rows))
        if len(usable) < len(dataset):
            check_learnable(data, task, "Apart from rows that weigh 0, comparing losses")
        notes = size_notes(size, len(usable))
        if split.kind == "random":
            # Held out apart, equal rows of different classes would each teach the other's opposite.
            units = copy_units(data.features, np.zeros(size) if task.classes else data.target)
            notes += copy_notes(size - len(set(units)), size, task)
        folds = make_folds(units, task.strata(data.target), split, rng)
        weight, given = weights.take(weight, rows), weights.take(given, rows)
        return cls(data, rows, folds, len(set(units)), weight, given, notes)

    def examples(self, fits: Settings) -> Examples:
        weight = self.given_weight if fits.native else self.weight
        target = self.data.target
        return Examples.of(self.data.features, target, fits.task.weighted(target, weight))
