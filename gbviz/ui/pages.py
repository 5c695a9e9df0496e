"""The pages, and what each makes of the sidebar. It imports nothing slow."""

from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class Page:
    title: str
    question: str
    example: dict[str, Any] = field(default_factory=dict)  # shown until the visitor chooses data
    # These name fields of the scene.
    losses: tuple[str, ...] = ()  # those that say which losses it fits
    ignores: tuple[str, ...] = ()  # their controls are greyed out
    ignores_for_uploads: tuple[str, ...] = ()
    shows: tuple[str, ...] = ()  # their controls are on the page itself
    preset: str = ""  # a switch that fixes all of the sidebar
    # How many values a held slider may send before the first is answered. With two, the server fits
    # while the browser draws. A worker's job would be replaced by the second. With none, it waits.
    in_flight: int = 2
    watches: bool = False  # whether it shows a visitor's own model, in place of the sidebar's


LEARN = Page("Learn", "How does boosting work, from zero?")
_MODELS = ("loss", "vs_loss")
PAGES = {
    "rounds": Page(
        "Rounds", "What does each tree add, and when should I stop?", losses=_MODELS, watches=True
    ),
    "outliers": Page(
        "Outliers",
        "How fast does the score fall as labels go bad, for each loss?",
        example={"data": "classic"},
        losses=("losses",),
        ignores=("bad", "loss", "engine", "holdout"),
        shows=("kind", "size"),
        preset="classic",
        in_flight=1,
    ),
    "losses": Page(
        "Losses",
        "Why does Huber resist, and what does δ do?",
        example={"data": "ramp", "bad": 5.0},
        losses=(*_MODELS, "curves"),
        shows=("delta",),
        watches=True,
    ),
    "bagging": Page(
        "Bagging vs boosting",
        "Which error does each one remove?",
        example={"data": "sine"},
        ignores=("loss", "delta", "engine", "holdout"),
        in_flight=1,
    ),
    "data": Page(
        "Your data",
        "Which loss suits my table, and which rows look wrong?",
        example={"data": "tips", "bad": 5.0, "kind": "decimal"},
        ignores=(
            "loss", "rounds", "subsample", "bins", "init", "l2", "gain", "line_search", "holdout",
        ),
        ignores_for_uploads=("bad", "kind", "size"),
        in_flight=0,
    ),
}  # fmt: skip
