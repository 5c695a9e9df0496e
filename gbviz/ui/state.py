"""A visitor's choices. The link is read once, when they arrive, and rewritten on every run.

A value is what the visitor chose, or else what their lesson sets, or else the default.
"""

from typing import Any

import streamlit as st

from gbviz.studies.lessons import LESSONS
from gbviz.studies.scene import RIVAL_PREFIX, Scene
from gbviz.ui import link
from gbviz.ui.limits import host_limits

# Choices that make sense for one table only, and those that point at its rows.
_OF_THE_ROWS = ("move", "add", "count", "row")
_OF_THE_TABLE = (*_OF_THE_ROWS, "rows", "noise", "x", "delta", "vs_delta", "lesson", "classic")


def arrive() -> None:
    if "chosen" not in st.session_state:
        chosen, notices = link.read(st.query_params.to_dict(), host_limits())
        st.session_state.update(chosen=chosen, notices=notices, jumps=0, undo=[])


def scene() -> Scene:
    return Scene.of(_with_lesson())


def choose(**values: Any) -> None:
    """None withdraws a choice."""
    chosen, before = st.session_state.chosen, scene()
    lesson = _lesson_choices()
    if values.get("data", before.data) != before.data:
        _forget(_OF_THE_TABLE)
        lesson = {}
    elif any(
        values.get(name, getattr(before, name)) != getattr(before, name)
        for name in ("rows", "seed")
    ):
        values = {"move": (), "add": ()} | values
        st.session_state.undo = []
    for name, value in values.items():
        chosen.pop(name, None)
        if name.startswith(RIVAL_PREFIX):
            if value is not None or name in lesson:
                chosen[name] = value
        # The link stays short: it holds only what differs from the default.
        elif value is not None and value != getattr(scene(), name):
            chosen[name] = value
    st.session_state.notices = []


def start_lesson(name: str) -> None:
    st.session_state.update(chosen={"lesson": name}, notices=[], undo=[])
    st.session_state.jumps += 1


def end_lesson() -> None:
    """Its settings stay, as the visitor's own."""
    st.session_state.chosen = {k: v for k, v in _with_lesson().items() if k != "lesson"}


def start_over() -> None:
    st.session_state.update(chosen={}, notices=[], undo=[])
    st.session_state.jumps += 1


def write_link() -> None:
    parameters = link.write(st.session_state.chosen)
    if st.query_params.to_dict() != parameters:
        st.query_params.from_dict(parameters)


def _lesson_choices() -> dict[str, Any]:
    name = st.session_state.chosen.get("lesson")
    return dict(LESSONS[name].choices) if name else {}


def _with_lesson() -> dict[str, Any]:
    merged = _lesson_choices() | st.session_state.chosen
    return {name: value for name, value in merged.items() if value is not None}


def _forget(names: tuple[str, ...]) -> None:
    for name in names:
        st.session_state.chosen.pop(name, None)
    st.session_state.undo = []
