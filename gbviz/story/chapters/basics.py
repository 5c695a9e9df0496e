"""Chapters 1 to 3: one guess, a small tree, and adding trees up."""

from dataclasses import replace

import numpy as np

from gbviz.arrays import Floats
from gbviz.story.figure import Figure, Frame, Mark, Panel, ring, stairs, sticks
from gbviz.story.fits import FIVE_STEPS, Fit, fit, mean_square

X_RANGE = (-1, 50)
LABELS = Panel("Label y", X_RANGE, (-2, 35))
RESIDUALS = Panel("Residual r", X_RANGE, (-20, 20))
FITTED = replace(RESIDUALS, title="Residual r, before the tree is added")
TREE = Panel("The tree", X_RANGE, (0, 1), x_title="", height=0.55)
SPLITS = np.arange(49) + 0.5
PICKED = 36  # the point that is followed until the reader picks another


def scene(at: int, **more: object) -> dict[str, object]:
    return FIVE_STEPS | {"round": at} | more


def points(steps: Fit) -> Mark:
    return Mark("dots", "data", steps.x, steps.y, name="label")


def prediction_line(steps: Fit, values: Floats | float, name: str = "prediction") -> Mark:
    return stairs("prediction", steps.x, values, name=name)


def residual_marks(steps: Fit, at: int) -> dict[str, Mark]:
    """The residuals after a round, in the lower panel. They drop there from the upper one."""
    x, residual = steps.x, steps.residuals[at]
    return {
        "residual sticks": sticks("residual thin", x, 0, residual, panel=1, origin="misses"),
        "residuals": Mark("dots", "residual", x, residual, 1, "residual", origin="points"),
    }


def tree_mark(steps: Fit, values: Floats) -> Mark:
    return stairs("tree", steps.x, values, panel=1, name="tree")


def split_of(tree: Floats) -> float:
    """Where a tree with two leaves splits."""
    return float(SPLITS[np.abs(np.diff(tree)).argmax()])


def examples() -> Figure:
    steps = fit(**FIVE_STEPS)
    frame = Frame({"points": points(steps)}, scene(0), numbers={"count": len(steps.y)})
    return Figure([LABELS], [frame], steps.data)


def _flat_line(steps: Fit, height: float) -> dict[str, Mark]:
    return {
        "misses": sticks("residual", steps.x, height, steps.y, name="miss"),
        "points": points(steps),
        "prediction": prediction_line(steps, height),
    }


def guess() -> Figure:
    steps = fit(**FIVE_STEPS)
    frames = [
        Frame(
            _flat_line(steps, height)
            | {"handle": Mark("rings", "prediction handle", 49.5, height, size=1.7)},
            scene(0),
            {"prediction": height},
            {"error": mean_square(steps.y - height)},
            at=height,
        )
        for height in np.arange(0, 33, 0.4).round(1).tolist()
    ]
    best = int(np.argmin([frame.numbers["error"] for frame in frames]))
    return Figure([LABELS], frames, steps.data, opening=68, drag="y", best=best)


def mean() -> Figure:
    steps = fit(**FIVE_STEPS)
    numbers = {"prediction": steps.predictions[0, 0], "error": steps.errors[0]}
    frame = Frame(_flat_line(steps, numbers["prediction"]), scene(0), numbers=numbers)
    return Figure([LABELS], [frame], steps.data)


def residuals() -> Figure:
    steps = fit(**FIVE_STEPS)
    start, frames = steps.predictions[0, 0], []
    for point, (x, y) in enumerate(zip(steps.x, steps.y, strict=True)):
        marks = _flat_line(steps, start) | residual_marks(steps, 0)
        marks["misses"] = replace(marks["misses"], style="residual thin", name="")
        marks["picked"] = ring(x, y)
        marks["picked residual"] = ring(x, y - start, 1)
        numbers = {"label": y, "prediction": start, "residual": y - start}
        frames.append(Frame(marks, scene(0, row=point), {"point": point}, numbers, at=x))
    return Figure([LABELS, RESIDUALS], frames, steps.data, opening=PICKED, drag="x")


def _split_frame(steps: Fit, at: int, split: float) -> Frame:
    """The tree that has this split, over the residuals after round `at`."""
    x, residual = steps.x, steps.residuals[at]
    left, right = residual[x < split].mean(), residual[x > split].mean()
    tree = np.where(x < split, left, right)
    marks = residual_marks(steps, at) | {
        "residual sticks": sticks("neutral thin", x, tree, residual, panel=1, name="tree’s miss"),
        "split": sticks("guide", split, *RESIDUALS.y_range, panel=1),
        "tree": tree_mark(steps, tree),
    }
    numbers = {"left": left, "right": right, "error": mean_square(residual - tree)}
    return Frame(marks, scene(at + 1, view="inside"), {"split": split}, numbers, at=split)


def _with_diagram(frame: Frame) -> Frame:
    """Adds the tree as a diagram, with each leaf above the points that it holds."""
    split, left, right = frame.at, frame.at / 2, (frame.at + 49) / 2
    diagram = {
        "branches": Mark("line", "branch", [left, split, right], [0.12, 0.85, 0.12]),
        "root": Mark("node", "question", split, 0.85, text="Is x below $split?"),
        "left leaf": Mark("node", "leaf", left, 0.12, text="yes: $left"),
        "right leaf": Mark("node", "leaf", right, 0.12, text="no: $right"),
    }
    return replace(frame, marks=frame.marks | diagram)


def _handle(split: float) -> dict[str, Mark]:
    return {"split handle": Mark("rings", "tree handle", split, RESIDUALS.y_range[1], 1, size=1.7)}


def answers(split: float, tree: Floats, panel: int = 1) -> dict[str, Mark]:
    """Each leaf's answer, on its part of the tree's line, or below it where it would hide much."""
    marks = {}
    for side, start, end, answer in ("left", 0, split, tree[0]), ("right", split, 49, tree[-1]):
        height = answer - 6 if end - start < 15 else answer
        marks[f"{side} leaf"] = Mark(
            "node", "leaf", (start + end) / 2, height, panel, text=f"${side}"
        )
    return marks


def tree() -> Figure:
    steps = fit(**FIVE_STEPS)
    return Figure([TREE, RESIDUALS], [_with_diagram(_split_frame(steps, 0, 26.5))], steps.data)


def find_split() -> Figure:
    steps = fit(**FIVE_STEPS)
    frames = [_with_diagram(_split_frame(steps, 0, split)) for split in SPLITS.tolist()]
    frames = [replace(frame, marks=frame.marks | _handle(frame.at)) for frame in frames]
    best = int(split_of(steps.tree(1)))
    return Figure([TREE, RESIDUALS], frames, steps.data, opening=12, drag="x", best=best)


def best_split() -> Figure:
    steps = fit(**FIVE_STEPS)
    errors = [_split_frame(steps, 0, split).numbers["error"] for split in SPLITS]
    split = split_of(steps.tree(1))
    frame = _split_frame(steps, 0, split)
    marks = frame.marks | answers(split, steps.tree(1))
    marks |= {
        "errors": Mark("line", "neutral", SPLITS, errors),
        "tried": Mark("dots", "neutral", SPLITS, errors, name="a split that was tried", size=0.6),
        "least": ring(split, steps.errors[1]),
        "least label": Mark(
            "label", "tree right", split + 0.6, steps.errors[1], text="least: $error"
        ),
    }
    numbers = frame.numbers | {"split": split, "error_before": steps.errors[0]}
    top = Panel("Error of each split", X_RANGE, (60, 95), "where the split is", height=0.55)
    return Figure([top, RESIDUALS], [Frame(marks, frame.scene, numbers=numbers)], steps.data)


def _round_marks(steps: Fit, at: int) -> dict[str, Mark]:
    """A round's tree over the residuals that it fits, and the prediction before and after."""
    return {
        "before": stairs(
            "prediction dashed", steps.x, steps.predictions[at - 1], name="old prediction"
        ),
        "points": points(steps),
        "prediction": replace(
            prediction_line(steps, steps.predictions[at], "new prediction"), origin="tree"
        ),
        **residual_marks(steps, at - 1),
        "tree": tree_mark(steps, steps.tree(at)),
    }


def add() -> Figure:
    steps = fit(**FIVE_STEPS)
    frames = []
    for point, (x, y) in enumerate(zip(steps.x, steps.y, strict=True)):
        old, new = steps.predictions[:2, point]
        marks = _round_marks(steps, 1) | {
            "added": sticks("tree", x, old, new),
            "answer": sticks("tree", x, 0, new - old, panel=1),
            "added label": Mark("label", "tree right", x, (old + new) / 2, text="$answer"),
            "picked": ring(x, y),
        }
        numbers = {"label": y, "old": old, "answer": new - old, "new": new}
        frames.append(Frame(marks, scene(1, row=point), {"point": point}, numbers, at=x))
    return Figure([LABELS, FITTED], frames, steps.data, opening=PICKED, drag="x")


def next_split() -> Figure:
    steps = fit(**FIVE_STEPS)
    marks = {
        "points": points(steps),
        "prediction": prediction_line(steps, steps.predictions[1]),
        **residual_marks(steps, 1),
    }
    frames = [
        Frame(
            marks | {"split": sticks("guide", split, *RESIDUALS.y_range, panel=1)} | _handle(split),
            scene(1),
            {"split": split},
            _split_frame(steps, 1, split).numbers,
            at=split,
        )
        for split in SPLITS.tolist()
    ]
    best = int(split_of(steps.tree(2)))
    return Figure([LABELS, RESIDUALS], frames, steps.data, opening=4, drag="x", best=best)


def rounds() -> Figure:
    steps = fit(**FIVE_STEPS)
    frames = []
    for at in range(1, 5):
        tree, split = steps.tree(at), split_of(steps.tree(at))
        marks = _round_marks(steps, at) | answers(split, tree)
        marks |= {
            "split": sticks("guide", split, *RESIDUALS.y_range, panel=1),
        }
        numbers = {"split": split, "left": tree[0], "right": tree[-1]}
        numbers |= {"error_before": steps.errors[at - 1], "error": steps.errors[at]}
        frames.append(Frame(marks, scene(at), {"rounds": at}, numbers))
    return Figure([LABELS, FITTED], frames, steps.data, opening=1)


def play() -> Figure:
    steps = fit(**FIVE_STEPS)
    frames = [
        Frame(
            {"points": points(steps), "prediction": prediction_line(steps, values)}
            | residual_marks(steps, at),
            scene(at),
            {"rounds": at},
            {"error": steps.errors[at], "error_before": steps.errors[0]},
        )
        for at, values in enumerate(steps.predictions[:31])
    ]
    return Figure([LABELS, RESIDUALS], frames, steps.data, opening=20)


def recap() -> Figure:
    return play()


def ending() -> Figure:
    figure = play()
    return replace(figure, frames=figure.frames[-1:], opening=0)
