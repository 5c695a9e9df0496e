"""Which classes a model takes for which, on held-out rows."""

import numpy as np
import pandas as pd

from gbviz.arrays import Floats, Ints
from gbviz.core.links import of_each_class
from gbviz.studies.verdict.aims import Yardstick

SUREST = 1 / 3  # of the rows


def confusion_of(yardstick: Yardstick, scored: Ints, predicted: Floats) -> pd.DataFrame:
    """Rows by their label and their predicted class, as a mean over the repeats."""
    classes = pd.Index(yardstick.task.classes)
    counts = np.zeros((len(classes), len(classes)))
    cells = yardstick.y[scored].astype(int), of_each_class(predicted).argmax(axis=0)
    np.add.at(counts, cells, yardstick.weights(scored))
    counts *= len(np.unique(scored)) / len(scored)
    return pd.DataFrame(counts, classes.rename("observed"), classes.rename("predicted"))


def recalls(confusion: pd.DataFrame) -> "pd.Series[float]":
    """The share of each class's rows that is found. NaN if none was held out."""
    return pd.Series(np.diag(confusion), confusion.index) / confusion.sum(axis=1)


def sure_error(yardstick: Yardstick, scored: Ints, predicted: Floats) -> float:
    """The error rate where the model is surest. Hard cases are few there, and flips as common."""
    surest = np.argsort(-of_each_class(predicted).max(axis=0), kind="stable")
    surest = surest[: int(SUREST * len(surest))]
    return float(yardstick.error(scored[surest], predicted[..., surest]))
