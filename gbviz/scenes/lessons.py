"""Presets that each make one point. Tests check every claim against the preset's own numbers."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Lesson:
    title: str
    text: str
    choices: Mapping[str, Any]
    page: str = "rounds"
    prompt: str = ""  # what to try next, which only the app can do


LESSONS = {
    "steps": Lesson(
        "Five steps",
        "Round 0 predicts the mean, and each round adds one split, fitted to the residuals. "
        "Press Play and watch them flatten. By round 20 they show no pattern, and after round 32 "
        "more trees add next to nothing.",
        {"data": "steps", "round": 0},
    ),
    "rate": Lesson(
        "Learning rate against rounds",
        "A adds each tree in full, and B a tenth of it. A is far ahead at round 3, but B passes it "
        "by round 20 and reaches a lower held-out error than A ever does. Small steps need more "
        "rounds, and end in a better place.",
        {"data": "fan", "depth": 3, "rate": 1.0, "vs_rate": 0.1, "round": 3},
    ),
    "overfitting": Lesson(
        "Overfitting",
        "The data is noisy and the trees are deep. The training loss falls in every round, but "
        "the held-out loss is lowest before round 30, and ends at least a quarter higher. Play to "
        "the end, and see the curve chase single points.",
        {"data": "sine", "noise": 2.0, "depth": 4, "leaf": 1, "rounds": 200, "round": 0},
    ),
    "outlier": Lesson(
        "One outlier",
        "One point has been dragged far up. Squared error lets it pull as hard as it is far, and "
        "the fit rises by more than 10 to meet it. Huber caps its pull at δ and moves by less "
        "than 2.",
        {"data": "steps", "move": ((24, 90.0),), "vs_loss": "huber", "round": 50},
        prompt="Drag it higher, or drag another.",
    ),
    "delta": Lesson(
        "δ, from absolute to squared error",
        "A tenth of the labels are too high. With a tiny δ, Huber (A) is close to absolute error "
        "and has less than half the error of squared error (B). Once δ is so large that the "
        "grey band holds every residual, the two fits are the same.",
        {
            "data": "ramp", "bad": 10.0, "kind": "shift_up", "leaf": 10,
            "loss": "huber", "delta": 0.05, "vs_loss": "squared_error", "round": 100,
        },
        prompt="Raise δ in the sidebar to see it.",
    ),
    "bagging": Lesson(
        "Bagging against boosting",
        "Press Play. Bagging averages deep trees: its variance falls by more than a third, and its "
        "bias is small from the start. Boosting adds shallow trees: its bias² falls by more than "
        "nine tenths, while its variance grows.",
        {"data": "sine", "trees": 1},
        page="bagging",
    ),
    "boundary": Lesson(
        "A boundary forms",
        "Every row starts at even odds, and pulls as hard as any other. Press Play: rows that the "
        "model gets right shrink, so each tree turns to the hard cases. By round 100 a tenth of "
        "the rows have over a third of the pull.",
        {"data": "spiral", "round": 0},
    ),
    "flip": Lesson(
        "One flipped label",
        "One of the dots has been flipped to a square. Log-loss keeps pulling until it has grown "
        "an island round it, which the boundary outlines. The robust loss gives the label under "
        "20%, and lets it go.",
        {
            "data": "xor", "rows": 100, "noise": 0.5, "move": ((34, 1.0),),
            "vs_loss": "robust_log_loss", "round": 100,
        },
        prompt="Flip another. Near a boundary or an edge, even the robust loss may believe it.",
    ),
}  # fmt: skip
