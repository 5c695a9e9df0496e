"""What an engine is given, and what it must do."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from importlib import import_module

import numpy as np

from gbviz.arrays import Floats
from gbviz.core.binning import Binned
from gbviz.core.ensemble import Ensemble
from gbviz.core.losses import Loss
from gbviz.core.objective import Objective
from gbviz.models.settings import Settings


@dataclass(frozen=True, eq=False)
class Rows:
    """A table in the terms of the core: binned features, a scaled target and starting scores."""

    binned: Binned
    target: Floats
    weight: Floats
    start: Floats  # the scores of round 0
    unit: float = 1.0  # what the labels were divided by


@dataclass(eq=False)
class Engine(ABC):
    """Adds rounds to one fit, with gbviz's booster or with XGBoost."""

    settings: Settings
    rows: Rows
    loss: Loss
    rng: np.random.Generator
    validation: Rows | None = None  # for early stopping

    estimator = ""  # the class that offers it

    @classmethod
    def variant(cls, settings: Settings, rows: Rows, loss: Loss) -> type["Engine"]:
        """Returns the class that runs such a fit: this one, or one of its subclasses."""
        return cls

    def objective(self, subsample: float) -> Objective:
        """Returns a new objective for this fit, which gives each tree that share of the rows."""
        settings, rows = self.settings, self.rows
        return Objective(
            self.loss, rows.target, rows.weight, rows.start, settings.learning_rate,
            leaf_rule=settings.leaf_rule, penalty_for=settings.penalty,
            subsample=subsample, rng=self.rng,
        )  # fmt: skip

    @abstractmethod
    def add_round(self) -> Loss:
        """Fits one more round, and returns the loss as that round used it."""

    @abstractmethod
    def validation_scores(self) -> Floats:
        """Returns the validation rows' scores after the rounds so far."""

    @abstractmethod
    def trees(self, rounds: int) -> Ensemble:
        """Returns the trees of the first so many rounds."""


def engine_named(name: str) -> type[Engine]:
    """Returns an engine's class. Its module loads only now, as XGBoost is slow to import."""
    engine: type[Engine] = import_module(f"gbviz.models.{name}_engine").ENGINE
    return engine
