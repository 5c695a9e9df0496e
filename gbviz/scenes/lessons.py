"""The scenes that `lesson=NAME` and `challenge=NAME` open. Links hold these names."""

from typing import Any

LESSONS: dict[str, dict[str, Any]] = {
    "steps": {"data": "steps", "round": 0},
    "rate": {"data": "fan", "depth": 3, "rate": 1.0, "vs_rate": 0.1, "round": 3},
    "overfitting": {"data": "sine", "noise": 2.0, "depth": 4, "leaf": 1, "rounds": 200, "round": 0},
    "outlier": {"data": "steps", "move": ((24, 90.0),), "vs_loss": "huber", "round": 50},
    "delta": {
        "data": "ramp", "bad": 10.0, "kind": "shift_up", "leaf": 10,
        "loss": "huber", "delta": 0.05, "vs_loss": "squared_error", "round": 100,
    },
    "bagging": {"data": "sine", "trees": 1},
    "boundary": {"data": "spiral", "round": 0},
    "flip": {
        "data": "xor", "rows": 100, "noise": 0.5, "move": ((34, 1.0),),
        "vs_loss": "robust_log_loss", "round": 100,
    },
}  # fmt: skip

CHALLENGE_STARTS: dict[str, dict[str, Any]] = {
    "ten_rounds": {"data": "sine", "rounds": 10, "depth": 1},
    "overfit": {"data": "sine", "noise": 2.0, "rounds": 30, "depth": 1},
    "stop": {"data": "sine", "noise": 2.0, "rounds": 300, "depth": 4, "leaf": 1},
    "xor": {"data": "xor", "depth": 1, "round": 1000},
    "bad_labels": {"data": "ramp", "bad": 20.0},
    "beat_huber": {"data": "ramp", "loss": "huber"},
}
