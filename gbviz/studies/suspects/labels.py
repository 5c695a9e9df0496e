"""How unlikely each row's class is, by fits that never saw the row."""

from dataclasses import replace

import numpy as np

from gbviz.arrays import Floats
from gbviz.models.examples import Examples
from gbviz.models.settings import Settings
from gbviz.studies.progress import Study, part
from gbviz.studies.suspects.expectations import Folds, _out_of_fold, _trial


def class_chances(
    examples: Examples, settings: Settings, folds: Folds
) -> Study[tuple[Floats, Floats]]:
    """Each class's probability as an array [class, row], and which features count."""
    everyone = np.ones(len(examples.y), dtype=bool)
    settings = replace(settings, loss=settings.task.resistant)
    rounds, importances = yield from part(_trial(examples, settings, folds, everyone), 0, 0.2)
    study = _out_of_fold(examples, replace(settings, n_estimators=rounds), folds, everyone)
    p = yield from part(study, 0.2, 1)
    return (p if p.ndim == 2 else np.array([1 - p, p])), importances
