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
