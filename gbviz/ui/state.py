"""A visitor's choices. The link is read once, when they arrive, and rewritten on every run.

A value is what the visitor chose, or else what their lesson sets, or else the default.
"""

from functools import lru_cache
from typing import Any

import streamlit as st

from gbviz.scenes import link
from gbviz.scenes.lessons import LESSONS
from gbviz.scenes.scene import CHOICES, MODEL_FIELDS, READING, RIVAL_PREFIX, UPLOAD, Scene

# A change of the key leaves these choices pointing at rows, columns or units that are gone.
_OF_THE_ROWS = ("move", "add", "count", "row")
_BY_POSITION = (*_OF_THE_ROWS, "x", "by", "out", "keep", "why")
_OF_THE_TARGET = (*_BY_POSITION, "delta", "vs_delta", "label")
COLUMNS = ("target", "task_", "use", "drop", "missing")
_OF_THE_TABLE = (*_OF_THE_TARGET, *COLUMNS, "split", "on", "aim")
OF_THE_FILE = (*_OF_THE_TABLE, *READING, "file")
_OUTDATES = {
    **dict.fromkeys(("rows", "seed"), _OF_THE_ROWS),
    **dict.fromkeys(("use", "drop"), ("x", "by")),
    **dict.fromkeys(("tab", "header", "sep"), _OF_THE_TABLE),
    "split": ("by", "on"),
    "missing": _BY_POSITION,
    "target": (*_OF_THE_TARGET, "task_"),
    "task_": _OF_THE_TARGET,
    "data": (*_OF_THE_TARGET, "split", "on", "aim", "rows", "noise", "lesson", "classic"),
}
# These redraw a chart on the same axes. Any other ends its zoom, and shows its hidden curves again.
_SAME_VIEW = (
    *MODEL_FIELDS, "noise", "seed", "bad", "kind", "size", "move", "add", "round", "trees", "row",
    "bag_depth", "repeats", "stock", "out", "keep", "why", "zoom", "hide",
)  # fmt: skip


def arrive() -> None:
    if "chosen" not in st.session_state:
        chosen, notices = link.read(st.query_params.to_dict())
        st.session_state.update(chosen=chosen, notices=notices, jumps=0, undo=[], editions={})


def scene() -> Scene:
    chosen, file = _with_lesson(), st.session_state.get("upload")
    plain = _scene_of(**chosen)
    return Scene.of(chosen, file.classes(plain)) if file and plain.data == UPLOAD else plain


@lru_cache(maxsize=256, typed=True)  # every control asks, on every run
def _scene_of(**chosen: Any) -> Scene:
    return Scene.of(chosen)


def choose(**values: Any) -> None:
    """None withdraws a choice. So does a change that outdates it, unless it is given here too."""
    before = scene()
    settle(**values)
    after = scene()
    changed = [n for n in values if n in CHOICES and getattr(before, n) != getattr(after, n)]
    outdated = {each for name in changed for each in _OUTDATES.get(name, ())}
    if set(changed) - set(_SAME_VIEW) or bool(before.rival) != bool(after.rival):
        outdated |= {"zoom", "hide"}
    if "move" in outdated:
        st.session_state.undo = []
    # Again, since the defaults may have gone with a lesson.
    settle(**dict.fromkeys(outdated - set(values)) | values)
    st.session_state.notices = []
    # At once, for the browser may send their widgets' old values again before they are redrawn.
    editions = st.session_state.editions
    for name in editions.keys() & {*outdated, *values}:
        editions[name] = editions[name][0] + 1, editions[name][1]


def settle(**values: Any) -> None:
    """Stores choices, and outdates nothing."""
    chosen = st.session_state.chosen
    for name, value in values.items():
        chosen.pop(name, None)
        if name.startswith(RIVAL_PREFIX):
            if value is not None or name in _lesson_choices():
                chosen[name] = value
        # The link stays short: it holds only what differs from the default.
        elif value is not None and value != _default(name):
            chosen[name] = value


def _default(name: str) -> Any:
    # The file need not be read, with its options half set, for what its classes cannot change.
    return getattr(Scene if name in (*READING, *COLUMNS) else scene(), name)


def start_over() -> None:
    """How an upload is read outlasts a reset, as the upload does."""
    kept = {k: v for k, v in st.session_state.chosen.items() if k in (*READING, *COLUMNS, "file")}
    st.session_state.update(chosen=kept, undo=[], jumps=st.session_state.jumps + 1)
    choose(lesson=None)


def write_link() -> None:
    parameters = link.write(st.session_state.chosen)
    if st.query_params.to_dict() != parameters:
        st.query_params.from_dict(parameters)


def _lesson_choices() -> dict[str, Any]:
    name = st.session_state.chosen.get("lesson")
    return dict(LESSONS[name]) if name else {}


def _with_lesson() -> dict[str, Any]:
    merged = _lesson_choices() | st.session_state.chosen
    return {name: value for name, value in merged.items() if value is not None}
