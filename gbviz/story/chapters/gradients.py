"""Chapter 5: the residual is the slope of a loss, and another loss has another slope."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from gbviz.arrays import Floats
from gbviz.story.chapters.basics import RESIDUALS, X_RANGE, answers, scene, split_of
from gbviz.story.chapters.outliers import DELTA, HUBER
from gbviz.story.figure import Figure, Frame, Mark, Panel, stairs, sticks
from gbviz.story.fits import FIVE_STEPS, fit

ABSOLUTE_ERROR: dict[str, Any] = {"loss": "absolute_error", "line_search": True}  # median leaves
LABEL = 20.0  # of the one point whose loss is drawn
PREDICTIONS = np.linspace(10, 30, 81)
SQUARED = Panel("Loss of one point", (10, 30), (-8, 52), "prediction F")
ABSOLUTE = Panel("Loss of one point", (10, 30), (-1.6, 10.4), "prediction F")
GIVEN = Panel("What the tree is given", X_RANGE, (-1.4, 1.4), height=0.6)


def _squared(prediction: Floats) -> Floats:
    return (LABEL - prediction) ** 2 / 2


def _absolute(prediction: Floats) -> Floats:
    return np.abs(LABEL - prediction)


def _huber(prediction: Floats) -> Floats:
    residual = LABEL - prediction
    clipped = np.clip(residual, -DELTA, DELTA)
    return clipped * (residual - clipped / 2)


def _valley(loss: Callable[[Floats], Floats], style: str, prediction: float) -> dict[str, Mark]:
    """A point's loss for every prediction, with a ball at this one."""
    height = loss(np.array(prediction))
    return {
        "loss": Mark("line", style, PREDICTIONS, loss(PREDICTIONS), name="loss"),
        "miss": Mark("line", "residual", [prediction, LABEL], [0, 0], name="residual"),
        "plumb": sticks("guide", prediction, 0, height),
        "label": Mark("dots", "data", LABEL, 0, size=1.5),
        "label text": Mark("label", "data below", LABEL, 0, text="label y = $label"),
        "ball": Mark("dots", "prediction", prediction, height, name="prediction", size=1.9),
    }


def _tangent(loss: Callable[[Floats], Floats], prediction: float, slope: float) -> dict[str, Mark]:
    """The slope as a line, and as the loss's change for one unit to the right."""
    ends, height = np.array([-2, 2]), loss(np.array(prediction))
    right, moved = prediction + 1, height + slope
    return {
        "tangent": Mark("line", "tree", prediction + ends, height + slope * ends, name="slope"),
        "triangle": Mark("line", "guide", [prediction, right, right], [height, height, moved]),
        "rise": Mark(
            "label", "tree right", right, (height + moved) / 2, text="$slope for 1 across"
        ),
    }


def loss() -> Figure:
    frames = [
        Frame(
            _valley(_squared, "squared", prediction),
            scene(0),
            {"label": LABEL, "prediction": prediction},
            {"loss": (LABEL - prediction) ** 2 / 2},
            at=prediction,
        )
        for prediction in np.arange(12, 25.5, 0.5).tolist()
    ]
    return Figure([SQUARED], frames, opening=4, drag="x", page="losses")


def gradient() -> Figure:
    figure, frames = loss(), []
    for frame in figure.frames:
        residual = LABEL - frame.at
        marks = _tangent(_squared, frame.at, -residual) | frame.marks
        if abs(residual) > 4:
            way = "raise F →" if residual > 0 else "← lower F"
            marks["way"] = Mark("label", "residual below", frame.at, 0, text=way)
        numbers = {"slope": -residual, "descent": residual, "residual": residual}
        frames.append(replace(frame, marks=marks, numbers=numbers))
    return replace(figure, frames=frames)


def other_loss() -> Figure:
    given = {"label": LABEL, "prediction": 14.0}
    marks = _valley(_absolute, "absolute", given["prediction"])
    residual = LABEL - given["prediction"]
    numbers = {"residual": residual, "square": residual**2}
    frame = Frame(marks, scene(0, **ABSOLUTE_ERROR), given, numbers)
    return Figure([ABSOLUTE], [frame], decimals=0, page="losses")


def signs() -> Figure:
    steps = fit(**FIVE_STEPS, **ABSOLUTE_ERROR)
    x, residual, tree = steps.x, steps.residuals[0], steps.tree(1)
    given, split = np.sign(residual), split_of(tree)
    marks = {
        "misses": sticks("residual thin", x, 0, residual),
        "points": Mark("dots", "residual", x, residual, name="residual"),
        "sign sticks": sticks("absolute thin", x, 0, given, panel=1),
        "signs": Mark("dots", "absolute", x, given, 1, "negative gradient"),
        "split": sticks("guide", split, *GIVEN.y_range, panel=1),
    }
    numbers = {"highest": int(given.max()), "lowest": int(given.min()), "split": split}
    frame = Frame(marks, scene(1, **ABSOLUTE_ERROR, view="inside"), numbers=numbers)
    return Figure([RESIDUALS, GIVEN], [frame], steps.data)


def medians() -> Figure:
    figure, steps = signs(), fit(**FIVE_STEPS, **ABSOLUTE_ERROR)
    (frame,), tree = figure.frames, steps.tree(1)
    marks = {key: frame.marks[key] for key in ("misses", "points")} | {
        "split": sticks("guide", split_of(tree), *RESIDUALS.y_range),
        "tree": stairs("tree", steps.x, tree, name="tree"),
        **answers(split_of(tree), tree, panel=0),
    }
    frame = replace(frame, marks=marks, numbers={"left": tree[0], "right": tree[-1]})
    return replace(figure, panels=[RESIDUALS], frames=[frame])


def huber_loss() -> Figure:
    frames = []
    for prediction in np.arange(11, 29.5, 0.5).tolist():
        marks = {
            "band": Mark(
                "boxes",
                "huber faint",
                [LABEL - DELTA, LABEL + DELTA],
                [0, 52],
                name="misses up to δ",
            ),
            "squared": Mark(
                "line", "squared dashed", PREDICTIONS, _squared(PREDICTIONS), name="squared error"
            ),
        } | _valley(_huber, "huber", prediction)
        marks["loss"] = replace(marks["loss"], name="Huber loss", origin="squared")
        given = {"label": LABEL, "prediction": prediction, "delta": DELTA}
        residual = LABEL - prediction
        numbers = {"residual": residual, "clipped": np.clip(residual, -DELTA, DELTA)}
        frames.append(Frame(marks, scene(0, **HUBER, delta=DELTA), given, numbers, at=prediction))
    return Figure([SQUARED], frames, opening=4, drag="x", page="losses")
