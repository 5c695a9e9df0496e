"""Keeps what earlier releases stored working: pickled estimators, and their reports' scripts."""

import sys
from importlib import import_module
from types import ModuleType
from typing import Any

# A module that is gone: the one name that was used from it, and where that lives now.
_MOVED = {
    "gbviz.core.formula_syntax": ("Operation", "gbviz.core.formula.syntax"),
    "gbviz.core.scale": ("Scale", "gbviz.core.links"),
    "gbviz.studies.scene": ("Scene", "gbviz.scenes.scene"),
}


class _StandIn(ModuleType):
    def __getattr__(self, name: str) -> Any:
        moved, home = _MOVED[self.__name__]
        return getattr(import_module(home), name) if name == moved else self.__getattribute__(name)


def keep_old_paths() -> None:
    sys.modules.update({name: _StandIn(name) for name in _MOVED})


def upgraded_model(state: dict[str, Any]) -> dict[str, Any]:
    """A pickled model's fields as they are today. Settings that it lacks read as their defaults."""
    import numpy as np

    from gbviz.core.kernels import NODE

    if "scale" in state:
        state["link"] = state.pop("scale")
        for loss in state["losses"]:
            if "level" in vars(loss):
                vars(loss)["quantile"] = vars(loss).pop("level")
    trees = state["trees"]
    if "left_set" in (old := trees.nodes).dtype.names:
        trees.nodes = np.zeros(len(old), NODE)
        for name in NODE.names or ():
            trees.nodes[name] = old[name if name in old.dtype.names else "weight"]
        trees.sets = np.ascontiguousarray(old["left_set"][old["categorical"]])
        trees.nodes["cut"][old["categorical"]] = range(len(trees.sets))
    return state
