"""Chapter 4: held-out points, overfitting and the learning rate."""

from typing import Any

import numpy as np

from gbviz.story.figure import Figure, Frame, Mark, Panel, curve, ring, stairs, sticks
from gbviz.story.fits import Fit, fit

ROUNDS = 60
WAVE: dict[str, Any] = {"data": "sine", "rows": 50, "noise": 1.5, "leaf": 1, "rounds": ROUNDS}
RATES = (0.1, 0.2, 0.3, 0.5, 1.0)
LABELS = Panel("Label y", (-0.2, 10.2), (-2.2, 2.2))
ERRORS = Panel("Error after each round", (0, ROUNDS), (0, 0.8), "round", height=0.9)


def _points(wave: Fit) -> dict[str, Mark]:
    return {
        "points": Mark("dots", "data", wave.x, wave.y, name="training point"),
        "held": Mark("rings", "held", wave.X_held[:, 0], wave.y_held, name="held-out point"),
    }


def _fitted(wave: Fit, at: int) -> dict[str, Mark]:
    return _points(wave) | {
        "prediction": stairs("prediction", wave.x, wave.predictions[at], name="prediction")
    }


def _training_error(wave: Fit) -> dict[str, Mark]:
    return {
        "training error": curve("data", wave.errors, panel=1),
        "training label": Mark("label", "data above left", ROUNDS, 0.02, 1, text="training error"),
    }


def held_out() -> Figure:
    wave = fit(**WAVE, rate=1.0)
    x = np.linspace(0, 10, 101)
    marks = {"truth": Mark("line", "neutral dashed", x, np.sin(x), name="true pattern")}
    numbers: dict[str, float] = {"count": len(wave.y), "held_count": len(wave.y_held)}
    frame = Frame(marks | _points(wave), WAVE | {"rate": 1.0, "round": 0}, numbers=numbers)
    return Figure([LABELS], [frame], wave.all_data)


def more_trees() -> Figure:
    wave = fit(**WAVE, rate=1.0)
    marks = _fitted(wave, ROUNDS) | _training_error(wave)
    frame = Frame(marks, WAVE | {"rate": 1.0}, {"rounds": ROUNDS}, {"error": wave.errors[-1]})
    return Figure([LABELS, ERRORS], [frame], wave.all_data, decimals=2)


def overfitting() -> Figure:
    wave = fit(**WAVE, rate=1.0)
    errors, frames = wave.held_errors, []
    best = int(errors.argmin())
    for at in range(ROUNDS + 1):
        marks = _fitted(wave, at) | _training_error(wave)
        marks |= {
            "now": sticks("guide", at, *ERRORS.y_range, panel=1),
            "held error": curve("held", errors, panel=1, origin="training error"),
            "held label": Mark(
                "label", "held above left", ROUNDS, errors[-1], 1, text="held-out error"
            ),
            "least": ring(best, errors[best], 1),
        }
        numbers = {"best_round": best, "least": errors[best], "last": errors[-1]}
        frames.append(Frame(marks, WAVE | {"rate": 1.0, "round": at}, {"rounds": at}, numbers, at))
    return Figure([LABELS, ERRORS], frames, wave.all_data, best, "x", drag_panel=1, decimals=2)


def learning_rate() -> Figure:
    whole, frames = fit(**WAVE, rate=1.0).held_errors, []
    for rate in RATES:
        wave = fit(**WAVE, rate=rate)
        errors, best = wave.held_errors, int(wave.held_errors.argmin())
        marks = _fitted(wave, best) | {
            "whole trees": curve("neutral dashed", whole, panel=1, origin="held error"),
            "whole label": Mark(
                "label", "neutral above left", ROUNDS, whole[-1], 1, text="whole trees"
            ),
            "held error": curve("held", errors, panel=1),
            "least": ring(best, errors[best], 1),
            "least label": Mark("label", "held below", best, errors[best], 1, text="least: $least"),
        }
        numbers = {"best_round": best, "least": errors[best], "least_of_whole": whole.min()}
        frames.append(Frame(marks, WAVE | {"rate": rate, "round": best}, {"rate": rate}, numbers))
    lower = Panel("Held-out error after each round", (0, ROUNDS), (0, 0.8), "round", height=0.9)
    return Figure([LABELS, lower], frames, wave.all_data, opening=2, decimals=2)
