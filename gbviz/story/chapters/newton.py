"""Chapter 10: what XGBoost adds. The Hessian, and the penalties λ and γ."""

from dataclasses import replace
from typing import Any

import numpy as np
from scipy.special import expit

from gbviz.story.chapters.basics import RESIDUALS
from gbviz.story.chapters.classes import MOONS
from gbviz.story.figure import Figure, Frame, Mark, Panel, ring, stairs
from gbviz.story.fits import FIVE_STEPS, fit

ONE_TREE: dict[str, Any] = FIVE_STEPS | {"engine": "xgboost", "rounds": 1, "view": "inside"}
LAMBDAS = (0.0, 0.5, 1.0, 1.5, 2.0, 3.0, 5.0)
GAMMAS = (0.0, 1.0, 2.0, 5.0, 10.0, 100.0, 1000.0)
LONER = 49  # this point is moved, so that it gets a leaf of its own


def hessian() -> Figure:
    scores, frames = np.linspace(-3, 5, 81), []
    for score in np.arange(-1, 2.1, 0.25).tolist():
        p = expit(score)
        loss, g, h = -np.log(p), 1 - p, p * (1 - p)
        step, bottom = g / h, loss - g * g / h / 2
        moves = np.linspace(-1.6, step + 1.2, 41)
        bowl = loss - g * moves + h * moves**2 / 2
        marks = {
            "loss": Mark("line", "squared", scores, -np.log(expit(scores)), name="loss"),
            "bowl": Mark("line", "tree dashed", score + moves, bowl, name="bowl that matches it"),
            "bottom": ring(score + step, bottom),
            "step": Mark(
                "label", "tree above", score + step, bottom + 0.08, text="a step of $step"
            ),
            "ball": Mark("dots", "prediction", score, loss, name="score now", size=1.9),
        }
        scene = MOONS | {"engine": "xgboost", "round": 1, "view": "inside"}
        numbers = {"g": g, "h": h, "step": step}
        frames.append(Frame(marks, scene, {"score": score}, numbers, at=score))
    panel = Panel("Loss of one point whose label is 1", (-3, 5), (-0.5, 3.1), "score F")
    return Figure([panel], frames, opening=4, drag="x", decimals=2)


def _tree_frame(choices: dict[str, Any], given: dict[str, float]) -> Frame:
    """XGBoost's first tree, over the residuals that it fits."""
    steps = fit(**choices)
    marks = {
        "residuals": Mark("dots", "residual", steps.x, steps.residuals[0], name="residual"),
        "tree": stairs("tree", steps.x, steps.tree(1), name="tree"),
    }
    return Frame(marks, choices, given, {"leaves": len(np.unique(steps.tree(1)))})


def shrinking() -> Figure:
    choices, frames = ONE_TREE | {"depth": 3, "move": ((LONER, 35.0),)}, []
    plain = fit(**choices, l2=0.0)
    for l2 in LAMBDAS:
        frame = _tree_frame(choices | {"l2": l2}, {"l2": l2, "point": LONER})
        tree = fit(**frame.scene).tree(1)
        leaf = tree == tree[LONER]
        marks = {
            "plain": stairs("neutral dashed", plain.x, plain.tree(1), name="tree at λ = 0"),
            **frame.marks,
            "leaf": Mark("label", "tree left", LONER - 1, tree[LONER], text="$answer"),
        }
        numbers = {
            "G": plain.residuals[0, leaf].sum(),
            "H": int(leaf.sum()),
            "answer": tree[LONER],
        }
        frames.append(replace(frame, marks=marks, numbers=numbers))
    return Figure([RESIDUALS], frames, plain.data, opening=LAMBDAS.index(2))


def which_shrink() -> Figure:
    figure = shrinking()
    frame = figure.frames[0]
    marks = {key: mark for key, mark in frame.marks.items() if key != "plain"}
    return replace(figure, frames=[replace(frame, marks=marks)], opening=0)


def pruning() -> Figure:
    choices = ONE_TREE | {"depth": 5, "l2": 0.0}
    plain = fit(**choices)
    # The dashboard's γ is for labels that were divided by this, so that it has no units.
    unit = plain.model.link.unit
    frames = [
        _tree_frame(choices | {"gain": round(gamma / unit**2, 6)}, {"gamma": gamma})
        for gamma in GAMMAS
    ]
    return Figure([RESIDUALS], frames, plain.data, opening=GAMMAS.index(10))
