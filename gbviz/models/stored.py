"""A fitted model as a plain state, which is what an estimator's pickle holds.

It has only built-in types, arrays and the user's own labels, so the code can change around it.
To change the state itself, raise VERSION and add a step to `gbviz.old_pickles`.
"""

from dataclasses import asdict, fields, replace
from typing import Any

import numpy as np

from gbviz.core.binning import Binning
from gbviz.core.ensemble import Ensemble
from gbviz.core.kernels import NODE
from gbviz.core.links import Link, Log, Odds, Scale
from gbviz.core.losses import LOSSES, Loss
from gbviz.core.start import Start
from gbviz.errors import InputError
from gbviz.models.encoding import Column, Encoder
from gbviz.models.model import Model
from gbviz.models.parameters import ABOUT
from gbviz.models.settings import Settings
from gbviz.models.tasks import REGRESSION, Classification

VERSION = 3
LINKS: dict[str, type[Link]] = {"scale": Scale, "log": Log, "odds": Odds}
ROUND_FIELDS = ("delta", "auto", "penalty", "start")  # of a loss: those that a fit settles


def state_of(model: Model) -> dict[str, Any]:
    """Returns the plain state of a model that gbviz fitted."""
    settings, trees = model.settings, model.trees
    return {
        "version": VERSION,
        "settings": {name: getattr(settings, name) for name in ABOUT},
        "classes": settings.task.classes,
        "class_weight": getattr(settings.task, "class_weight", None),
        "columns": [dict(vars(column)) for column in model.encoder.columns],
        "link": next(name for name, kind in LINKS.items() if isinstance(model.link, kind)),
        "link_fields": dict(vars(model.link)),
        "losses": [{"name": loss.name} | _round_fields(loss) for loss in model.losses],
        "edges": model.binning.edges,
        "start": asdict(model.start),
        "nodes": {name: np.ascontiguousarray(trees.nodes[name]) for name in NODE.names or ()},
        "roots": trees.roots,
        "sets": trees.sets,
        "warnings": model.warnings,
    }


def model_from(state: dict[str, Any]) -> Model:
    """Returns the model that has this plain state."""
    if state["version"] > VERSION:
        raise InputError("This model was stored by a later version of gbviz. Upgrade to open it.")
    classes = state["classes"]
    task = Classification(classes, state["class_weight"]) if classes else REGRESSION
    settings = Settings(task=task, **state["settings"])
    encoder = Encoder(tuple(Column(**column) for column in state["columns"]))
    nodes = np.zeros(state["roots"][-1], NODE)
    for name, values in state["nodes"].items():
        nodes[name] = values
    chosen = settings.make_loss()
    return Model(
        settings,
        encoder,
        LINKS[state["link"]](**state["link_fields"]),
        tuple(_loss_from(stored, chosen) for stored in state["losses"]),
        Binning(state["edges"], encoder.categorical),
        Start(**state["start"]),
        Ensemble(nodes, state["roots"], settings.learning_rate, state["sets"]),
        state["warnings"],
    )


def _round_fields(loss: Loss) -> dict[str, Any]:
    """Returns the fields of a loss that a fit settles, such as an automatic δ."""
    names = (field.name for field in fields(loss))
    return {name: getattr(loss, name) for name in names if name in ROUND_FIELDS}


def _loss_from(stored: dict[str, Any], chosen: Loss) -> Loss:
    """Returns one round's loss, which is not the chosen one in a warm-up."""
    loss = chosen if stored["name"] == chosen.name else LOSSES[stored["name"]]()
    return replace(loss, **{name: stored[name] for name in _round_fields(loss) if name in stored})
