"""The story as JSON for the browser: a small outline, and each chapter on its own."""

from dataclasses import asdict, fields
from functools import cache
from importlib import import_module
from numbers import Integral
from typing import Any, TypeAlias
from urllib.parse import urlencode

import numpy as np

from gbviz.scenes import link
from gbviz.story import code, text
from gbviz.story.figure import Figure, Frame, Mark

Json: TypeAlias = dict[str, Any]
DRAWN_DECIMALS = 3  # finer than a pixel on every axis


def outline() -> Json:
    chapters = [
        {"title": chapter.title, "optional": chapter.optional, "length": len(chapter.steps)}
        for chapter in text.chapters()
    ]
    return {"chapters": chapters, "textbook": code.textbook()}


@cache
def chapter(index: int) -> list[Json]:
    """The chapter's steps. Its fits are made on the first call, and never again."""
    return [_step(step, figure_of(step)) for step in text.chapters()[index].steps]


def figure_of(step: text.Step) -> Figure:
    figure: Figure = getattr(import_module(f"gbviz.story.chapters.{step.module}"), step.name)()
    return figure


def _step(step: text.Step, figure: Figure) -> Json:
    frames = [_frame(frame, figure) for frame in figure.frames]
    return asdict(step) | {
        "text": text.html(step.text),
        "formula": text.mathml(step.formula, set(frames[0]["values"])),
        "code": code.marked_lines(step.code),
        "data": code.data_lines(figure),
        "script": code.script_lines(step, figure),
        "panels": [asdict(panel) for panel in figure.panels],
        "marks": _take_shared([frame["marks"] for frame in frames]),
        "frames": frames,
        **{name: getattr(figure, name) for name in ("opening", "drag", "drag_panel", "best")},
    }


def _frame(frame: Frame, figure: Figure) -> Json:
    values = {name: _written(value, figure.decimals) for name, value in frame.numbers.items()}
    for name, value in frame.given.items():
        if isinstance(value, str | int | float):
            values[name] = value if isinstance(value, str) else f"{value:g}".replace("-", "−")
    return {
        "at": float(frame.at),
        "values": values,
        "given": code.given_lines(frame),
        "link": f"{figure.page}?{urlencode(link.write(frame.scene), safe=':,')}",
        "marks": {key: _mark(mark) for key, mark in frame.marks.items()},
    }


def _written(value: float, decimals: int) -> str:
    digits = str(value) if isinstance(value, Integral) else f"{value:z.{decimals}f}"
    return digits.replace("-", "−")


def _mark(mark: Mark) -> Json:
    values = {each.name: getattr(mark, each.name) for each in fields(mark)}
    for name in ("x", "y", "size"):
        values[name] = np.atleast_1d(values[name]).astype(float).round(DRAWN_DECIMALS).tolist()
    return values


def _take_shared(frames: list[Json]) -> Json:
    """Removes from each frame's marks what is the same in all that have them, and returns that."""
    shared = {}
    for key in dict.fromkeys(key for marks in frames for key in marks):
        versions = [marks[key] for marks in frames if key in marks]
        shared[key] = {
            name: value
            for name, value in versions[0].items()
            if all(version[name] == value for version in versions)
        }
        for version in versions:
            for name in shared[key]:
                del version[name]
    return shared
