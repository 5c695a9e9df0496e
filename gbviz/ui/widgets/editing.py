"""Moving, flipping and adding points, by pointer or by keyboard, with undo."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any, TypeGuard

import numpy as np
import streamlit as st

from gbviz.arrays import Floats
from gbviz.data.canvas import read_points
from gbviz.data.dataset import Dataset
from gbviz.data.edits import Additions, Moves, coordinates
from gbviz.errors import InputError
from gbviz.figures.rounds_page.canvas_chart import ENDS
from gbviz.scenes.limits import MOST_EDITS
from gbviz.scenes.scene import BLANK, LARGEST, LAST, Scene
from gbviz.ui import results
from gbviz.ui.runtime.session import Points, Session
from gbviz.ui.widgets import (
    controls,
)

MOST_UNDOS = 200
CANVAS_ZOOM = (("round.x", *ENDS), ("round.y", *ENDS))


def apply(session: Session, edit: dict[str, Any], dataset: Dataset) -> None:
    """Takes a `row` that was clicked or dragged to `y`, or a click at `x`, `y`."""
    x, y, row, gesture = map(edit.get, ("x", "y", "row", "gesture"))
    row = row if isinstance(row, int) and 0 <= row < len(dataset) else None
    if dataset.classes and row is not None:
        _place(session, gesture, row, _next_class(dataset, row))
    elif _is_number(y) and (_is_number(x := x if row is None else 0.0)):
        drawn = np.column_stack([coordinates(dataset), dataset.clean_target]).T
        point = [_rounded(v, among) for v, among in zip((x, y), drawn, strict=False)]
        if dataset.classes:  # of another class than its neighbour, or it would change nothing
            point.append(_next_class(dataset, _nearest(dataset, point)))
        _place(session, gesture, row, *point)
        if not len(dataset):  # or the axes would close in on the first point
            session.choose(zoom=CANVAS_ZOOM)


def _place(session: Session, gesture: object, row: int | None, *point: float) -> None:
    """Gives a row the point's target, or without one adds the point."""
    scene = session.scene
    moves, additions = dict(scene.move), list(scene.add)
    if _is_unsuited(session, point[-1], scene, gesture):
        return
    if row is None:
        additions.append(point)
    else:
        moves[row] = point[-1]
        untouched = results.shown_data(session, replace(scene, move=()))
        if untouched.target[row] == point[-1]:  # flipped back
            del moves[row]
    if max(len(moves), len(additions)) > MOST_EDITS:
        session.notices = [f"Up to {MOST_EDITS} points can be moved, and as many added."]
        return
    # All positions of one drag are one step to undo.
    if gesture is None or gesture != session.gesture:
        _begin_edit(session)
    session.gesture = gesture
    session.choose(move=tuple(moves.items()), add=tuple(additions))


def _begin_edit(session: Session) -> None:
    """Notes the points for Undo, and goes to the last round, since early ones hide an edit."""
    scene = session.scene
    session.undo = [*session.undo[-MOST_UNDOS:], Points(scene.move, scene.add)]
    session.choose(round=LAST)


def _next_class(dataset: Dataset, row: int) -> float:
    """The code of the class after the row's own, wrapping round to the first."""
    return float((dataset.target[row] + 1) % len(dataset.classes))


def _nearest(dataset: Dataset, place: Sequence[float]) -> int:
    """The training row that is drawn closest to a place."""
    known = coordinates(dataset)
    extents = [_extent(values) for values in known.T]
    distances = np.square((known - place) / extents).sum(axis=1)
    return int(np.nanargmin(np.where(dataset.is_train, distances, np.inf)))


def _is_unsuited(session: Session, y: float, scene: Scene, gesture: object) -> bool:
    """Says so once in a drag, and in a toast, since a notice would move the chart under it."""
    losses = (each.make_loss() for each in (scene.settings(), scene.rival_settings()) if each)
    loss = next((each for each in losses if each.unsuited(np.array([y])).any()), None)
    if loss and (gesture is None or gesture != session.warned_gesture):
        session.warned_gesture = gesture
        st.toast(
            f"The {loss.label} loss needs labels that are {loss.needs}. To put a point lower, "
            "choose squared error."
        )
    return loss is not None


def toolbar(session: Session, dataset: Dataset) -> None:
    """Shows the Edit points popover, with Undo and Reset once a point has been edited."""
    scene = session.scene
    with (fold := controls.fold("Edit points", st.popover, icon=":material/edit:")):
        if fold.open and scene.data == BLANK:
            _paste_box(session)
        if fold.open and len(dataset):
            _by_keyboard(session, dataset)
    can_undo, is_edited = session.undo, scene.move or scene.add
    if can_undo or is_edited:
        icon = ":material/undo:"
        st.button(
            "Undo",
            key="undo",
            on_click=partial(_undo, session),
            disabled=not can_undo,
            type="tertiary",
            icon=icon,
        )
        st.button(
            "Reset points",
            on_click=partial(_reset, session),
            disabled=not is_edited,
            type="tertiary",
        )
    elif len(dataset) and not scene.rival:
        does = "click a point to flip it" if dataset.classes else "drag a point"
        st.caption(f"Or {does}, or click to add one.", width="content")


def _paste_box(session: Session) -> None:
    """Shows a form that puts pasted points in place of those on the canvas."""
    with st.form("paste", border=False):
        help = f"Up to {MOST_EDITS} lines of x and y, such as two columns of a spreadsheet."
        text = st.text_area("Paste points", placeholder="1, 2.5\n2, 4", help=help, max_chars=20_000)
        if not st.form_submit_button("Use these points"):
            return
        try:
            points = read_points(text, MOST_EDITS, LARGEST)
        except InputError as error:
            controls.refuse(error)
            return
        _begin_edit(session)
        session.choose(move=(), add=points, zoom=())
        st.rerun()


def _by_keyboard(session: Session, dataset: Dataset) -> None:
    """Shows a form for moving, relabelling or adding a point without a pointer."""
    scene, known, target = session.scene, coordinates(dataset).T, dataset.clean_target
    # What was typed for other data means nothing for these.
    shown = scene.data, scene.file, scene.target, scene.classes
    *places, y = (
        controls.key_of(session, f"edit {name}", shown) for name in (*"xz"[: len(known)], "y")
    )

    def place(nearest: bool) -> None:
        values = [session.widget_value(key) for key in (*places, y)]
        if all(map(_is_number, values)):  # a field has no value until the browser has sent it
            *features, label = map(float, values)
            _place(
                session, None, _nearest(dataset, features) if nearest else None, *features, label
            )

    with st.form("edit", border=False):
        for key, name, values in zip(places, dataset.features, known, strict=True):
            middle = float(np.median(values[np.isfinite(values)]))
            label, help = f"At {controls.text(name)}", "The feature's value."
            st.number_input(label, value=middle, format="%g", key=key, help=help)
        label, help = f"To {controls.text(dataset.target_name)}", "The target's new value."
        if names := dict(enumerate(map(str, dataset.classes))):
            st.selectbox(label, list(names), format_func=names.__getitem__, key=y, help=help)
        else:
            high = _rounded(target.max() + np.ptp(target), target)
            st.number_input(label, value=high, format="%g", key=y, help=help)
        with st.container(horizontal=True):
            verb = "Relabel" if dataset.classes else "Move"
            st.form_submit_button(f"{verb} the nearest point", on_click=place, args=(True,))
            st.form_submit_button("Add a point", on_click=place, args=(False,))


def _undo(session: Session) -> None:
    """Takes back the last edit of the points, if there is one."""
    if session.undo:
        points = session.undo.pop()
        _restore(session, points.move, points.add)


def _reset(session: Session) -> None:
    """Removes all edits of the points, in a way that can be undone."""
    scene = session.scene
    session.undo.append(Points(scene.move, scene.add))
    _restore(session, (), ())


def _restore(session: Session, move: Moves, add: Additions) -> None:
    """Sets the points, and stays at the round that is shown, so that the two fits compare."""
    scene = session.scene
    shown = scene.round_of(scene.last_round) if scene.round is None else scene.round
    session.choose(move=move, add=add, round=shown)


def _is_number(value: object) -> TypeGuard[float]:
    """Whether the value is an int or a float small enough to use. NaN and infinity are not."""
    return isinstance(value, int | float) and abs(value) <= LARGEST


def _rounded(value: float, among: Floats) -> float:
    """To about a thousandth of the range, which no eye can tell, and keeps the link short."""
    return round(float(value), 3 - math.ceil(math.log10(_extent(among))))


def _extent(values: Floats) -> float:
    """The largest finite value minus the smallest, or 1 if they are equal."""
    finite = values[np.isfinite(values)]
    return float(np.ptp(finite) if len(finite) else 0) or 1.0
