"""What an engine is given, and what it must do."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from importlib import import_module

import numpy as np

from gbviz.arrays import Floats
from gbviz.core.binning import Binned
from gbviz.core.ensemble import Ensemble
from gbviz.core.losses import Loss
from gbviz.models.settings import Settings


@dataclass(frozen=True, eq=False)
class Rows:
    """Examples in the terms of the core."""

    binned: Binned
    target: Floats
    weight: Floats
    start: Floats  # the scores of round 0
    unit: float = 1.0  # what the labels were divided by


@dataclass(eq=False)
class Engine(ABC):
    settings: Settings
    rows: Rows
    loss: Loss
    rng: np.random.Generator
    watched: Rows | None = None  # the validation rows of early stopping

    estimator = ""  # the class that offers it

    @abstractmethod
    def add_round(self) -> Loss:
        """Returns the loss as this round used it."""

    @abstractmethod
    def watched_scores(self) -> Floats: ...

    @abstractmethod
    def trees(self, rounds: int) -> Ensemble: ...


def engine_named(name: str) -> type[Engine]:
    """XGBoost is slow to import, so an engine's module is loaded on first use."""
    engine: type[Engine] = import_module(f"gbviz.models.{name}_engine").ENGINE
    return engine
