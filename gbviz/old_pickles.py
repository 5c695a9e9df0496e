"""Opens the estimators that were pickled before `models.stored` gave them a plain state.

Versions 1 (509af40) and 2 (d7cabd2) hold a `Model` and the objects within it. Unpickling looks each
class up by its module and name, so those must still be found. Only their fields are read here.
"""

import sys
from types import ModuleType
from typing import Any

# The modules that are gone, each with the class that pickles hold from it.
_GONE = {"gbviz.core.formula_syntax": "Operation", "gbviz.core.scale": "Scale"}
_NODE_FIELDS = (
    "value", "weight", "gain", "left", "parent", "depth", "feature", "cut", "missing_left",
    "categorical",
)  # fmt: skip


class _Fields:
    """Takes the place of a class that is gone, and holds whatever it is given."""

    def __new__(cls, *_: object) -> "_Fields":
        return super().__new__(cls)


def add_gone_modules() -> None:
    """Lets `pickle` find the classes of modules that no longer exist."""
    for module, name in _GONE.items():
        sys.modules[module] = ModuleType(module)
        setattr(sys.modules[module], name, type(name, (_Fields,), {}))


def plain_state(model: object) -> dict[str, Any]:
    """Returns the state of version 3 for an unpickled `Model` of version 1 or 2."""
    parts = vars(model)
    settings, trees = dict(vars(parts["settings"])), vars(parts["trees"])
    task = vars(settings.pop("task")) if "task" in settings else {}
    settings.pop("native", None)  # which an estimator never has
    link = parts.get("link") or parts["scale"]
    new_names = {"spread": "scale"}

    old_nodes, is_categorical = trees["nodes"], trees["nodes"]["categorical"]
    nodes = {name: old_nodes[name].copy() for name in _NODE_FIELDS}
    nodes["G"] = old_nodes["total"]
    nodes["H"] = old_nodes["curvature" if "curvature" in old_nodes.dtype.names else "weight"]
    nodes["cut"][is_categorical] = range(is_categorical.sum())
    return {
        "version": 3,
        "settings": settings,
        "classes": task.get("classes", ()),
        "class_weight": task.get("class_weight"),
        "columns": [dict(vars(column)) for column in vars(parts["encoder"])["columns"]],
        "link": type(link).__name__.lower(),
        "link_fields": {new_names.get(name, name): value for name, value in vars(link).items()},
        "losses": [{"name": loss.name} | vars(loss) for loss in parts["losses"]],
        "edges": vars(parts["binning"])["edges"],
        "start": dict(vars(parts["start"])),
        "nodes": nodes,
        "roots": trees["roots"],
        "sets": old_nodes["left_set"][is_categorical],
        "warnings": parts["warnings"],
    }
