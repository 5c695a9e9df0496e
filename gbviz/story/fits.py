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
        X, y, train = dataset.features.to_numpy(float), dataset.target, dataset.is_train
        model = fitting.fit(scene.settings(), X[train], dataset.labels[train])
        stages = np.array(list(model.stages(X)))
        held_out = X[~train], dataset.clean_target[~train], stages[:, ~train]
        return cls(model, X[train], y[train], stages[:, train], *held_out)

    @property
    def x(self) -> Floats:
        return self.X[:, 0]

    @property
    def residuals(self) -> Floats:
        return self.y - self.predictions

    @property
    def errors(self) -> Floats:
        """The mean squared error of the training points after each round."""
        return np.asarray(np.mean(self.residuals**2, axis=1))

    @property
    def held_errors(self) -> Floats:
        return np.asarray(np.mean((self.y_held - self.held_predictions) ** 2, axis=1))

    @property
    def data(self) -> dict[str, Floats]:
        return {"X": self.X, "y": self.y}

    @property
    def all_data(self) -> dict[str, Floats]:
        return self.data | {"X_held": self.X_held, "y_held": self.y_held}

    def tree(self, number: int) -> Floats:
        """What that round added to each training point's prediction."""
        return np.asarray(self.predictions[number] - self.predictions[number - 1])


@cache
def fit(**choices: Any) -> Fit:
    scene = Scene.of(choices)
    return Fit.of(scene, scene.spoiled(scene.built_in()))


def mean_square(values: Floats) -> float:
    return float(np.mean(np.square(values)))
