"""Chapter 8: two classes."""

from dataclasses import replace
from itertools import groupby
from typing import Any

import numpy as np
from scipy.special import expit

from gbviz.arrays import Floats
from gbviz.story.figure import Figure, Frame, Mark, Panel, sticks
from gbviz.story.fits import fit

MOONS: dict[str, Any] = {"data": "moons", "rows": 100, "depth": 3, "rate": 0.3, "rounds": 30}
ROUNDS = (0, 1, 2, 3, 4, 6, 8, 12, 16, 22, 30)
PLANE = Panel("Second input", (-1.6, 2.8), (-1.1, 1.6), "first input")
CELLS = 64  # along each side of the shaded map
SHADES = {  # the probabilities of a square that each shade covers
    "data sure": (0, 0.15),
    "data unsure": (0.15, 0.48),
    "other unsure": (0.52, 0.85),
    "other sure": (0.85, 1),
}


def _shading(probability: Floats) -> dict[str, Mark]:
    """A map [column, row] as boxes: one for each run of cells that have the same shade."""
    xs, ys = np.linspace(*PLANE.x_range, CELLS + 1), np.linspace(*PLANE.y_range, CELLS + 1)
    marks = {}
    for style, (low, high) in SHADES.items():
        x, y = [], []
        for column, is_shaded in enumerate((low < probability) & (probability <= high)):
            for shaded, run in groupby(range(CELLS), is_shaded.__getitem__):
                if shaded:
                    rows = list(run)
                    x += [xs[column], xs[column + 1]]
                    y += [ys[rows[0]], ys[rows[-1] + 1]]
        marks[style] = Mark("boxes", f"{style} still", x, y)
    return marks


def boundary() -> Figure:
    moons = fit(**MOONS)
    edges = (np.linspace(*side, CELLS + 1) for side in (PLANE.x_range, PLANE.y_range))
    cells = np.meshgrid(*((each[:-1] + each[1:]) / 2 for each in edges), indexing="ij")
    maps = list(moons.model.stages(np.column_stack([each.ravel() for each in cells])))
    x, y = moons.X.T
    dots, squares, frames = moons.y == 0, moons.y == 1, []
    for at in ROUNDS:
        miss = np.abs(moons.residuals[at])
        size = 0.35 + 1.9 * miss
        marks = _shading(maps[at].reshape(CELLS, CELLS)) | {
            "points": Mark("dots", "data", x[dots], y[dots], name="dot: y = 0", size=size[dots]),
            "squares": Mark(
                "squares", "other", x[squares], y[squares], name="square: y = 1", size=size[squares]
            ),
        }
        share = round(100 * float(np.sort(miss)[-10:].sum() / miss.sum()))
        frames.append(Frame(marks, MOONS | {"round": at}, {"rounds": at}, {"share": share}))
    return Figure([PLANE], frames, moons.data, opening=ROUNDS.index(12))


def two_classes() -> Figure:
    figure, moons = boundary(), fit(**MOONS)
    numbers = {"probability": moons.predictions[0, 0], "residual": moons.residuals[0].max()}
    frame = replace(figure.frames[0], given={"label": 1}, numbers=numbers)
    return replace(figure, frames=[frame], opening=0)


def hard_cases() -> Figure:
    figure = boundary()
    return replace(figure, frames=[replace(figure.frames[1], numbers={})], opening=0)


def score() -> Figure:
    scores = np.linspace(-5, 5, 101)
    frames = [
        Frame(
            {
                "s curve": Mark("line", "neutral", scores, expit(scores)),
                "label line": Mark(
                    "line", "other dashed", [-5, 5], [1, 1], name="a square's label"
                ),
                "miss": sticks("residual", at, expit(at), 1, name="its residual"),
                "ball": Mark("dots", "prediction", at, expit(at), name="probability", size=1.9),
            },
            MOONS | {"round": 1, "view": "inside"},
            {"score": at},
            {"probability": expit(at), "residual": 1 - expit(at)},
            at=at,
        )
        for at in np.arange(-4, 4.1, 0.25).tolist()
    ]
    panel = Panel("Probability p of a square", (-5, 5), (0, 1.05), "score F")
    return Figure([panel], frames, opening=20, drag="x", decimals=2)
