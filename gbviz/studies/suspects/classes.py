"""Finds the rows whose class looks wrong."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from gbviz.arrays import Floats
from gbviz.core.links import of_each_class
from gbviz.models.settings import Settings
from gbviz.studies.metrics import MeanLogLoss
from gbviz.studies.progress import Study, part
from gbviz.studies.stopping import MAX_ROUNDS
from gbviz.studies.suspects.causes import find_class_causes
from gbviz.studies.suspects.expectations import out_of_fold
from gbviz.studies.suspects.findings import Findings
from gbviz.studies.suspects.hints import UNSEEN
from gbviz.studies.suspects.label_scores import at_label, class_scores
from gbviz.studies.suspects.scoring import THRESHOLD
from gbviz.studies.suspects.search_data import SearchData

SURELY_FLIPPED = THRESHOLD * np.log2(1 + 4)  # the score at odds of four to one
PLAIN_FIT_END = 0.6  # of the work


class _Probabilities(NamedTuple):
    """Each example's probabilities of the classes, by two models that never saw it."""

    robust: Floats
    plain: Floats
    importances: Floats  # of the features, in the robust model


def judge_classes(data: SearchData, settings: Settings) -> Study[Findings]:
    """Scores each label by how likely it is to be the wrong class, and looks for causes."""
    dataset, importance = data.dataset, np.zeros(data.dataset.features.shape[1])
    y, training_labels = dataset.target.astype(int), data.examples.y[data.known].astype(int)
    if data.model_predictions is None:
        p, plain_p, importance = yield from _class_probabilities(data, settings)
    else:
        p = plain_p = data.model_predictions
    found = class_scores(
        of_each_class(p),
        of_each_class(plain_p),
        training_labels,
        data.model_predictions is not None,
    )
    p, scores = found.probabilities[:, data.positions], found.scores[:, data.positions]
    expected = p.argmax(axis=0)
    unseen = ~np.isin(y, training_labels) & (data.model_predictions is None)
    scores[y[unseen], unseen] = max(at_label(scores, y).max(), THRESHOLD) + 1
    hint = np.where(unseen, UNSEEN, "").astype(object)
    # Honest suspects crowd where classes meet, so the features that draw that line are no cause.
    others = replace(dataset, features=dataset.features.loc[:, importance < importance.mean()])
    causes = find_class_causes(others, expected, scores > THRESHOLD, data.originals)
    importances = pd.Series(importance, dataset.features.columns)
    score = at_label(scores, y)
    mistake = (score > SURELY_FLIPPED) & found.may_be_mistaken[y] & ~unseen
    return Findings(expected * 1.0, 1 - at_label(p, y), score, mistake, hint, causes, importances)


def _class_probabilities(data: SearchData, settings: Settings) -> Study[_Probabilities]:
    """Out-of-fold probabilities from a fit that resists flipped labels, and from a plain one.

    As with amounts, the first fit screens out doubtful rows, which the second then never learns.
    """
    examples, old, task = data.examples, data.old_rows, settings.task
    study = out_of_fold(examples, settings, old, data.known, MAX_ROUNDS, MeanLogLoss)
    plain = yield from part(study, 0, PLAIN_FIT_END)
    y, p = examples.y.astype(int), of_each_class(plain.predicted)
    is_doubtful = at_label(class_scores(p, p, y[data.known]).scores, y) > THRESHOLD
    # A class that is mostly doubted has only not been learned yet.
    doubted = pd.Series(is_doubtful[data.known]).groupby(y[data.known]).mean()
    trusted = data.known & (~is_doubtful | np.isin(y, doubted.index[doubted > 1 / 2]))
    study = out_of_fold(examples, replace(settings, loss=task.resistant), old, trusted)
    resistant = yield from part(study, PLAIN_FIT_END, 1)
    return _Probabilities(resistant.predicted, plain.predicted, resistant.importances)
