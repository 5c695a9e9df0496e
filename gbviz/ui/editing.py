"""Moving and adding points, by pointer or by keyboard, with undo."""

import math
from typing import Any

import numpy as np
import streamlit as st

from gbviz.data.dataset import Dataset
from gbviz.data.edits import line_values
from gbviz.scenes.limits import MOST_EDITS
from gbviz.scenes.scene import LARGEST, Scene
from gbviz.ui import controls, state

MOST_UNDOS = 200


def apply(edit: dict[str, Any], dataset: Dataset) -> None:
    """Takes a `row` moved to `y`, or a point added at `x`, `y`. It comes from the browser."""
    scene = state.scene()
    x, y, row = edit.get("x"), edit.get("y"), edit.get("row")
    moves, additions = dict(scene.move), list(scene.add)
    if not _is_number(y):
        return
    y = _rounded(y, dataset.clean_target) if "gesture" in edit else float(y)  # type: ignore[arg-type]
    if _is_unsuited(y, scene, edit.get("gesture")):
        return
    if isinstance(row, int) and 0 <= row < len(dataset):
        moves[row] = y
    elif _is_number(x):
        feature = line_values(dataset)
        additions.append((_rounded(x, feature) if "gesture" in edit else float(x), y))  # type: ignore[arg-type]
    if max(len(moves), len(additions)) > MOST_EDITS:
        st.session_state.notices = [f"Up to {MOST_EDITS} points can be moved, and as many added."]
        return
    # All positions of one drag are one step to undo.
    if "gesture" not in edit or edit["gesture"] != st.session_state.get("gesture"):
        st.session_state.undo = [*st.session_state.undo[-MOST_UNDOS:], (scene.move, scene.add)]
    st.session_state.gesture = edit.get("gesture")
    state.choose(move=tuple(moves.items()), add=tuple(additions))


def _is_unsuited(y: float, scene: Scene, gesture: object) -> bool:
    """Says so once in a drag, and in a toast, since a notice would move the chart under it."""
    losses = (each.make_loss() for each in (scene.settings(), scene.rival_settings()) if each)
    loss = next((each for each in losses if each.unsuited(np.array([y])).any()), None)
    if loss and (gesture is None or gesture != st.session_state.get("refused")):
        st.session_state.refused = gesture
        st.toast(
            f"The {loss.label} loss needs labels that are {loss.needs}. To put a point lower, "
            "choose squared error."
        )
    return loss is not None


def toolbar(scene: Scene, dataset: Dataset) -> None:
    with st.popover("Edit points", icon=":material/edit:"):
        _by_keyboard(dataset)
    can_undo, is_edited = st.session_state.undo, scene.move or scene.add
    if can_undo or is_edited:
        icon = ":material/undo:"
        st.button("Undo", on_click=_undo, disabled=not can_undo, type="tertiary", icon=icon)
        st.button("Reset points", on_click=_reset, disabled=not is_edited, type="tertiary")
    elif not scene.rival:
        st.caption("Or drag a point, or click to add one.", width="content")


def _by_keyboard(dataset: Dataset) -> None:
    feature, target, session = line_values(dataset), dataset.clean_target, st.session_state

    middle = float(np.median(feature[np.isfinite(feature)]))
    high = _rounded(target.max() + np.ptp(target), target)
    # What was typed for other data means nothing for these.
    scene = state.scene()
    x, y = (
        controls.key_of(f"edit {axis}", (scene.data, scene.file, scene.target)) for axis in "xy"
    )

    def move() -> None:
        distances = np.where(dataset.is_train, np.abs(feature - session[x]), np.inf)
        apply({"row": int(np.nanargmin(distances)), "y": session[y]}, dataset)

    def add() -> None:
        apply({"x": session[x], "y": session[y]}, dataset)

    with st.form("edit", border=False):
        st.number_input("At x", value=middle, format="%g", key=x, help="The feature's value.")
        st.number_input("To y", value=high, format="%g", key=y, help="The target's new value.")
        with st.container(horizontal=True):
            st.form_submit_button("Move the nearest point", on_click=move)
            st.form_submit_button("Add a point", on_click=add)


def _undo() -> None:
    if st.session_state.undo:
        moves, additions = st.session_state.undo.pop()
        state.choose(move=moves, add=additions)


def _reset() -> None:
    scene = state.scene()
    st.session_state.undo.append((scene.move, scene.add))
    state.choose(move=(), add=())


def _is_number(value: object) -> bool:
    return isinstance(value, int | float) and abs(value) <= LARGEST


def _rounded(value: float, among: np.ndarray[Any, Any]) -> float:
    """To about a thousandth of the range, which no eye can tell, and keeps the link short."""
    extent = float(np.ptp(among[np.isfinite(among)])) or 1.0
    return round(float(value), 3 - math.ceil(math.log10(extent)))
