"""Chapter 9: averaging deep trees, against adding small ones."""

from dataclasses import dataclass, replace
from functools import cache
from typing import Any

from gbviz.arrays import Floats
from gbviz.scenes.scene import Scene
from gbviz.story.chapters.basics import X_RANGE, points
from gbviz.story.figure import Figure, Frame, Mark, Panel, stairs
from gbviz.story.fits import FIVE_STEPS, fit, mean_square
from gbviz.studies.ensembles import Pair

NOISY: dict[str, Any] = FIVE_STEPS | {"noise": 3.0, "rate": 0.5, "bag_depth": 4}
TREES = (1, 2, 3, 5, 8, 12, 20, 30, 50)
SHOWN_TREES = 8  # more would hide their average
LABELS = Panel("Label y", X_RANGE, (-8, 36))


@dataclass(frozen=True, eq=False)
class Bagged:
    trees: Floats  # [tree, point]
    averages: Floats  # of the first 1, 2, 3… trees


@cache
def _bagged() -> Bagged:
    scene, steps = Scene.of(NOISY), fit(**NOISY)
    pair = Pair.fit(scene.settings(), scene.bag_depth, steps.X, steps.y)
    return Bagged(*pair.frames(steps.X)["bagging"])


def _truth() -> Floats:
    return fit(**NOISY | {"noise": 0.0}).y


def _frame(count: int) -> Frame:
    steps, bagged = fit(**NOISY), _bagged()
    average = bagged.averages[count - 1]
    marks = {
        f"member {index}": stairs("prediction faint", steps.x, tree)
        for index, tree in enumerate(bagged.trees[: min(count, SHOWN_TREES)])
    }
    marks |= {
        "truth": stairs("neutral dashed", steps.x, _truth(), name="true pattern"),
        "points": points(steps),
        "prediction": stairs("prediction", steps.x, average, name="prediction"),
    }
    numbers = {
        "one_tree": mean_square(bagged.trees[0] - _truth()),
        "bagged": mean_square(average - _truth()),
    }
    return Frame(marks, NOISY | {"trees": count}, {"count": count}, numbers)


def averaging() -> Figure:
    frames, data = [_frame(count) for count in TREES], fit(**NOISY).data | {"truth": _truth()}
    return Figure([LABELS], frames, data, opening=len(TREES) - 1, page="bagging")


def deep_tree() -> Figure:
    figure = averaging()
    return replace(figure, frames=figure.frames[:1], opening=0)


def two_ways() -> Figure:
    figure, steps, frames = averaging(), fit(**NOISY), []
    for count, frame in zip(TREES, figure.frames, strict=True):
        marks = {key: frame.marks[key] for key in ("truth", "points", "prediction")}
        marks |= {
            "lower truth": stairs("neutral dashed", steps.x, _truth(), panel=1),
            "lower points": Mark("dots", "data", steps.x, steps.y, 1, origin="points"),
            "boosted": stairs("prediction", steps.x, steps.predictions[count], panel=1),
        }
        numbers = frame.numbers | {"boosted": mean_square(steps.predictions[count] - _truth())}
        frames.append(replace(frame, marks=marks, numbers=numbers))
    titles = "Bagging: deep trees, averaged", "Boosting: small trees, added"
    panels = [replace(LABELS, title=title) for title in titles]
    return replace(figure, panels=panels, frames=frames, opening=TREES.index(3))
