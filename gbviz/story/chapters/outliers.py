"""Chapters 6 and 7: one bad label, and then many on real XGBoost."""

from dataclasses import dataclass, replace
from functools import cache
from typing import Any

import numpy as np

from gbviz.arrays import Floats
from gbviz.data.dataset import Dataset
from gbviz.scenes.scene import Scene
from gbviz.story.chapters.basics import X_RANGE, points, prediction_line
from gbviz.story.figure import Figure, Frame, Mark, Panel, stairs, sticks
from gbviz.story.fits import FIVE_STEPS, Fit, fit

BAD_POINT, TYPO, DELTA, ROUNDS = 24, 70.0, 3.0, 50
BAD_LABELS = np.arange(2.5, 75.1, 2.5).tolist()
DELTAS = (2.0, 3.0, 5.0, 7.0, 10.0, 15.0, 20.0, 30.0, 50.0, 80.0)
LABELS = Panel("Label y", X_RANGE, (-4, 80))
CLIPPED = Panel("What the next tree is given, under Huber loss", X_RANGE, (-24, 72), height=0.85)
# With the line search, a tree is given the clipped residuals and nothing else, as in textbook.py.
HUBER: dict[str, Any] = {"loss": "huber", "line_search": True}

SWEEP: dict[str, Any] = {"data": "steps", "rows": 200, "rate": 0.1, "depth": 2, "delta": 5.0}
SWEEP_LOSSES = {"squared": "squared_error", "huber": "huber"}
SCATTERED = Panel("Label y", X_RANGE, (-65, 100), height=1.25)


def _moved(label: float) -> dict[str, Any]:
    return FIVE_STEPS | {"rounds": ROUNDS, "move": ((BAD_POINT, label),)}


def _bad_point(steps: Fit) -> dict[str, Mark]:
    label = steps.y[BAD_POINT]
    return {
        "points": points(steps),
        "bad": Mark("diamonds", "outlier", BAD_POINT, label, name="bad label", size=1.7),
    }


def typo() -> Figure:
    clean, spoiled = fit(**FIVE_STEPS), fit(**_moved(TYPO))
    before = prediction_line(clean, clean.predictions[-1], "prediction before the mistake")
    marks = {"moved": sticks("guide", BAD_POINT, clean.y[BAD_POINT], TYPO)}
    marks |= _bad_point(spoiled) | {"prediction": before}
    given = {"rounds": ROUNDS, "point": BAD_POINT, "label": TYPO}
    frame = Frame(marks, _moved(TYPO), given, {"true_label": clean.y[BAD_POINT]})
    return Figure([LABELS], [frame], clean.data)


def chase() -> Figure:
    frames = []
    for label in BAD_LABELS:
        steps = fit(**_moved(label))
        line = stairs(
            "squared", steps.x, steps.predictions[-1], name="prediction with squared error"
        )
        numbers = {"squared": steps.predictions[-1, BAD_POINT]}
        given = {"rounds": ROUNDS, "point": BAD_POINT, "label": label}
        marks = _bad_point(steps) | {"prediction": line}
        frames.append(Frame(marks, _moved(label), given, numbers, at=label))
    return Figure([LABELS], frames, fit(**FIVE_STEPS).data, BAD_LABELS.index(TYPO), drag="y")


def _huber_frame(label: float, delta: float) -> Frame:
    squared, huber = fit(**_moved(label)), fit(**_moved(label), **HUBER, delta=delta)
    x, residual = huber.x, huber.residuals[-1]
    clipped = residual.clip(-delta, delta)
    marks = _bad_point(huber) | {
        "prediction": stairs(
            "squared dashed", x, squared.predictions[-1], name="prediction with squared error"
        ),
        "huber": stairs(
            "huber", x, huber.predictions[-1], name="with Huber loss", origin="prediction"
        ),
        "band": Mark("boxes", "huber band", X_RANGE, [-delta, delta], 1, "±δ"),
        "cut off": sticks("guide", x, clipped, residual, panel=1),
        "residuals": Mark("dots", "residual", x, clipped, 1, "clipped residual", size=0.8),
        "unclipped label": Mark(
            "label",
            "outlier right",
            BAD_POINT,
            residual[BAD_POINT],
            1,
            text="its residual is $residual",
        ),
        "clipped": Mark("diamonds", "outlier", BAD_POINT, clipped[BAD_POINT], 1, size=1.3),
    }
    numbers = {
        "squared": squared.predictions[-1, BAD_POINT],
        "huber": huber.predictions[-1, BAD_POINT],
        "residual": residual[BAD_POINT],
        "clipped": clipped[BAD_POINT],
    }
    scene = _moved(label) | {"vs_loss": "huber", "delta": delta, "line_search": True}
    return Frame(
        marks,
        scene,
        {"rounds": ROUNDS, "point": BAD_POINT, "label": label, "delta": delta},
        numbers,
        label,
    )


def huber() -> Figure:
    frames = [_huber_frame(label, DELTA) for label in BAD_LABELS]
    opening = BAD_LABELS.index(TYPO)
    close_up = replace(CLIPPED, y_range=(-5, 9))
    return Figure([LABELS, close_up], frames, fit(**FIVE_STEPS).data, opening, drag="y")


def delta() -> Figure:
    frames = [_huber_frame(TYPO, each) for each in DELTAS]
    return Figure([LABELS, CLIPPED], frames, fit(**FIVE_STEPS).data, DELTAS.index(20))


@dataclass(frozen=True, eq=False)
class Spoiled:
    """XGBoost's fits to so many bad labels, which are drawn several times over."""

    count: int
    draws: list[Dataset]
    fits: dict[str, list[Fit]]  # for each loss, one for each draw

    def r2(self, loss: str) -> float:
        """The mean over the draws, on the held-out points' clean labels."""
        scores = [1 - each.held_errors[-1] / each.y_held.var() for each in self.fits[loss]]
        return float(np.mean(scores))


@cache
def _sweep() -> list[Spoiled]:
    scene = Scene.of(SWEEP | {"engine": "xgboost"})
    clean, results = scene.built_in(), []
    for count in scene.sweep(clean).counts:
        draws = [scene.corruption.apply(clean, count, repeat) for repeat in range(scene.repeats)]
        fits = {
            name: [Fit.of(replace(scene, loss=loss), data) for data in draws]
            for name, loss in SWEEP_LOSSES.items()
        }
        results.append(Spoiled(count, draws, fits))
    return results


def _sweep_frame(now: Spoiled, losses: tuple[str, ...]) -> Frame:
    """The first draw and its fits, above each loss's curve."""
    first, counts = now.fits["squared"][0], [each.count for each in _sweep()]
    is_bad = now.draws[0].is_outlier[now.draws[0].is_train]
    marks = {
        "many points": Mark("dots", "data faint", first.x, first.y, name="label", size=0.6),
        "many bad": Mark(
            "diamonds", "outlier", first.x, first.y, name="bad label", size=1.0 * is_bad
        ),
        "now": sticks("guide", now.count, 0, 1, panel=1),
    }
    for loss in losses:
        name, style = (
            ("with Huber loss", "huber")
            if loss == "huber"
            else ("prediction with squared error", "squared dashed")
        )
        scores: Floats = np.array([each.r2(loss) for each in _sweep()])
        marks |= {
            f"{loss} fit": stairs(style, first.x, now.fits[loss][0].predictions[-1], name=name),
            f"{loss} scores": Mark("line", style, counts, scores, 1, origin="squared scores"),
            f"{loss} score": Mark("dots", loss, now.count, now.r2(loss), 1, size=1.4),
            f"{loss} text": Mark(
                "label", f"{loss} right", now.count, now.r2(loss) + 0.07, 1, text=f"${loss}"
            ),
        }
    bad_labels = [
        {
            int(row): float(data.target[row])
            for row in np.flatnonzero(data.is_outlier & data.is_train)
        }
        for data in now.draws
    ]
    scene = SWEEP | {"losses": tuple(SWEEP_LOSSES.values()), "detail": "run", "count": now.count}
    given = {"count": now.count, "draws": bad_labels}
    numbers = {loss: now.r2(loss) for loss in losses} | {"total": len(first.y)}
    return Frame(marks, scene, given, numbers, at=now.count)


def _sweep_figure(*losses: str) -> Figure:
    results = _sweep()
    frames = [_sweep_frame(each, losses) for each in results]
    scores = Panel(
        "R² on held-out points: higher is better", (0, 68), (0, 1.12), "number of bad labels"
    )
    data = results[0].fits["squared"][0].all_data
    last = len(frames) - 1
    return Figure([SCATTERED, scores], frames, data, last, "x", 1, decimals=2, page="outliers")


def xgboost() -> Figure:
    return replace(_sweep_figure("squared"), opening=3)


def many() -> Figure:
    figure = _sweep_figure("squared")
    return replace(figure, frames=figure.frames[-1:], opening=0, drag="")


def resists() -> Figure:
    return _sweep_figure("squared", "huber")
