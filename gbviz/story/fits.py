"""The story's fits. Each is made from a dashboard link's choices, so that link opens that fit."""

from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np

from gbviz.arrays import Floats
from gbviz.data.dataset import Dataset
from gbviz.models import fitting
from gbviz.models.model import Model
from gbviz.scenes.scene import Scene

FIVE_STEPS: dict[str, Any] = {"data": "steps", "leaf": 1}


@dataclass(frozen=True, eq=False)
class Fit:
    model: Model
    X: Floats
    y: Floats
    predictions: Floats  # [round, point], from round 0
    X_held: Floats
    y_held: Floats
    held_predictions: Floats

    @classmethod
    def of(cls, scene: Scene, dataset: Dataset) -> "Fit":
        """Fits the scene's model, and keeps its training and held-out predictions by round."""
        X, y, train = dataset.features.to_numpy(float), dataset.target, dataset.is_train
        model = fitting.fit(scene.settings(), X[train], dataset.labels[train])
        stages = np.array(list(model.stages(X)))
        held_out = X[~train], dataset.clean_target[~train], stages[:, ~train]
        return cls(model, X[train], y[train], stages[:, train], *held_out)

    @property
    def x(self) -> Floats:
        """The first feature of the training rows."""
        return self.X[:, 0]

    @property
    def residuals(self) -> Floats:
        """The training rows' residuals, as [round, row]."""
        return self.y - self.predictions

    @property
    def errors(self) -> Floats:
        """The mean squared error of the training points after each round."""
        return np.asarray(np.mean(self.residuals**2, axis=1))

    @property
    def held_errors(self) -> Floats:
        """The held-out mean squared error at every round."""
        return np.asarray(np.mean((self.y_held - self.held_predictions) ** 2, axis=1))

    @property
    def data(self) -> dict[str, Floats]:
        """The training arrays, under the names that the displayed code uses."""
        return {"X": self.X, "y": self.y}

    @property
    def all_data(self) -> dict[str, Floats]:
        """The training and held-out arrays, under the names that the displayed code uses."""
        return self.data | {"X_held": self.X_held, "y_held": self.y_held}

    def tree(self, number: int) -> Floats:
        """What that round added to each training point's prediction."""
        return np.asarray(self.predictions[number] - self.predictions[number - 1])


@cache
def fit(**choices: Any) -> Fit:
    """Fits the model that these dashboard choices describe on their built-in data, once."""
    scene = Scene.of(choices)
    return Fit.of(scene, scene.with_bad_labels(scene.built_in()))


def mean_square(values: Floats) -> float:
    """The mean of the squared values."""
    return float(np.mean(np.square(values)))
