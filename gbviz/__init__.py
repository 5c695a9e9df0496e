"""Watch gradient boosting learn, see what bad labels do to it, and pick a loss for your table."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from gbviz import old_pickles
from gbviz.errors import FitWarning, InputError

if TYPE_CHECKING:
    from gbviz import figures
    from gbviz.data.reading import read_table
    from gbviz.export.notebook import replay, watch
    from gbviz.models.estimators import (
        BoostingClassifier,
        BoostingRegressor,
        XGBoostClassifier,
        XGBoostRegressor,
    )
    from gbviz.studies.ensembles import compare_ensembles
    from gbviz.studies.suspects.search import find_suspects
    from gbviz.studies.sweep.calls import outlier_run, outlier_sweep
    from gbviz.studies.verdict.calls import compare_losses

__all__ = [
    "BoostingClassifier", "BoostingRegressor", "FitWarning", "InputError", "XGBoostClassifier",
    "XGBoostRegressor", "compare_ensembles", "compare_losses", "figures", "find_suspects",
    "outlier_run", "outlier_sweep", "read_table", "replay", "watch",
]  # fmt: skip

# scikit-learn, XGBoost and Numba take seconds to import, so each name loads on first use.
_HOMES = {
    "BoostingClassifier": "models.estimators",
    "BoostingRegressor": "models.estimators",
    "XGBoostClassifier": "models.estimators",
    "XGBoostRegressor": "models.estimators",
    "compare_ensembles": "studies.ensembles",
    "compare_losses": "studies.verdict.calls",
    "find_suspects": "studies.suspects.search",
    "outlier_run": "studies.sweep.calls",
    "outlier_sweep": "studies.sweep.calls",
    "read_table": "data.reading",
    "replay": "export.notebook",
    "watch": "export.notebook",
}

old_pickles.add_gone_modules()


def __getattr__(name: str) -> Any:
    if name == "figures":
        return import_module("gbviz.figures")
    if name in _HOMES:
        return getattr(import_module(f"gbviz.{_HOMES[name]}"), name)
    raise AttributeError(f"module 'gbviz' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
