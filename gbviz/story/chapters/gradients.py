"""Chapter 5: the residual is the slope of a loss, and another loss has another slope."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from gbviz.arrays import Floats
from gbviz.story.chapters.basics import LABELS, X_RANGE, points, prediction_line, scene
from gbviz.story.figure import Figure, Frame, Mark, Panel, sticks
from gbviz.story.fits import FIVE_STEPS, fit

LABEL = 20.0  # of the one point whose loss is drawn
PREDICTIONS = np.linspace(10, 30, 81)
SQUARED = Panel("Squared loss of one point", (10, 30), (-8, 52), "prediction F")
ABSOLUTE = Panel("Absolute loss of one point", (10, 30), (-1.6, 10.4), "prediction F")
GIVEN = Panel("What the tree is given", X_RANGE, (-20, 20))


def _squared(prediction: Floats) -> Floats:
    return (LABEL - prediction) ** 2 / 2


def _absolute(prediction: Floats) -> Floats:
    return np.abs(LABEL - prediction)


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
    ends = np.array([-1.5, 1.5])
    height = loss(np.array(prediction))
    return {"tangent": Mark("line", "tree", prediction + ends, height + slope * ends, name="slope")}


def loss() -> Figure:
    frames = [
        Frame(
            _valley(_squared, "squared", prediction),
            scene(0),
            {"label": LABEL, "prediction": prediction},
            {"loss": (LABEL - prediction) ** 2 / 2},
            at=prediction,
        )
        for prediction in np.arange(12, 28.5, 0.5).tolist()
    ]
    return Figure([SQUARED], frames, opening=4, drag="x", page="losses")


def gradient() -> Figure:
    figure, frames = loss(), []
    for frame in figure.frames:
        residual = LABEL - frame.at
        marks = _tangent(_squared, frame.at, -residual) | frame.marks
        numbers = {"slope": -residual, "residual": residual}
        frames.append(replace(frame, marks=marks, numbers=numbers))
    return replace(figure, frames=frames)


def other_loss() -> Figure:
    given = {"label": LABEL, "prediction": 14.0}
    marks = _valley(_absolute, "absolute", given["prediction"])
    numbers = {"residual": LABEL - given["prediction"]}
    frame = Frame(marks, scene(0, loss="absolute_error"), given, numbers)
    return Figure([ABSOLUTE], [frame], decimals=0, page="losses")


def signs() -> Figure:
    steps, frames = fit(**FIVE_STEPS), []
    for name, negative_gradient in {"squared": np.positive, "absolute": np.sign}.items():
        start = fit(**FIVE_STEPS, loss=f"{name}_error").predictions[0]
        targets = negative_gradient(steps.y - start)
        marks = {
            "points": points(steps),
            "prediction": prediction_line(steps, start),
            "residual sticks": sticks("residual thin", steps.x, 0, targets, panel=1),
            "residuals": Mark("dots", "residual", steps.x, targets, 1, "negative gradient"),
        }
        numbers = {"highest": targets.max(), "lowest": targets.min()}
        frames.append(Frame(marks, scene(0, loss=f"{name}_error"), {"loss": name}, numbers))
    return Figure([LABELS, GIVEN], frames, steps.data, opening=1, decimals=0, page="losses")
