"""Controls that treat values of an upload as missing: a click for codes or words, and a box."""

from collections import defaultdict
from functools import partial

import streamlit as st

from gbviz.data.codes import Code, find_codes, shown, typed
from gbviz.data.phrases import counted, listed
from gbviz.data.reading.missing import column_and_value
from gbviz.data.reading.wording import some_texts
from gbviz.data.selection import words_in_target
from gbviz.scenes.scene import CHOICES, UPLOAD
from gbviz.ui.runtime.session import Session
from gbviz.ui.widgets import (
    controls,
)
from gbviz.ui.widgets.controls import text

CLICK = "Only in the columns where it was found. Your file stays as it is, and you can undo this."
BOX = "Type a number or a word, and press Enter. Write column=value for one column alone."


def codes(session: Session) -> None:
    """Offers to treat placeholders such as -999 as missing, and lists those that already are."""
    scene = session.scene
    if scene.data != UPLOAD:
        return
    data = session.file.selection(scene).dataset
    found = session.cache.remember(("codes", data.digest), lambda: find_codes(data))
    with st.container(horizontal=True, vertical_alignment="center"):
        for are_doubtful in (False, True):
            if some := [code for code in found if code.is_doubtful == are_doubtful]:
                _offer(session, some)
        if session.file.missing_values(scene):
            st.markdown(text(_status(session)), width="content")
            st.button(
                "Undo", icon=":material/undo:", on_click=partial(session.choose, missing=None)
            )


def words(session: Session) -> bool:
    """Offers to treat the words in a target of numbers as missing. Returns whether it has any."""
    scene = session.scene
    target = session.file.target_name(scene)
    found = words_in_target(session.file.table(scene), target, scene.task_)
    if distinct := list(map(str, found.value_counts().index)):
        entries = [
            *session.file.missing_values(scene).values(),
            *(f"{target}={w}" for w in distinct),
        ]
        rows = counted(len(found), "row")
        label = f"Treat {some_texts(distinct, 3)} as missing, and set aside {rows}"
        st.button(
            text(label), type="primary", help=CLICK, on_click=_choose, args=(session, entries)
        )
    return bool(distinct)


def _offer(session: Session, found: list[Code]) -> None:
    """Shows a button that treats placeholder values, such as -999, as missing."""
    values = listed(list(dict.fromkeys(shown(code.value) for code in found)))
    entries = [f"{code.column}={typed(code.value)}" for code in found]
    treat = partial(
        _choose, session, [*session.file.missing_values(session.scene).values(), *entries]
    )
    if found[0].is_doubtful:
        label = f"Treat 0 in {some_texts([code.column for code in found], 3)} as missing"
        st.button(text(label), help=CLICK, on_click=treat)
    else:
        st.button(f"Treat {values} as missing", type="primary", help=CLICK, on_click=treat)


def box(session: Session) -> None:
    """Shows the box in which the visitor lists the values to treat as missing."""

    def accept(picked: list[str]) -> object:
        _choose(session, picked)
        return picked

    entries = list(session.file.missing_values(session.scene).values())
    style = controls.bound(session, "missing", entries, accept)
    style |= {"accept_new_options": True, "placeholder": "Such as -999 or price=0", "help": BOX}
    st.multiselect("Missing values", entries, entries, **style)
    if session.missing_error:
        controls.refuse(session.missing_error)
        session.missing_error = None


def _choose(session: Session, entries: list[str]) -> None:
    """What a link could not hold changes nothing."""
    names = _names(session)
    try:
        held = (
            session.file.missing_entry(session.scene, *column_and_value(each, names))
            for each in entries
        )
        session.choose(missing=CHOICES["missing"].parse(",".join(held)))
    except ValueError as error:
        session.missing_error = f"The missing values stay as they were: {error}"


def _status(session: Session) -> str:
    """Says which values are treated as missing, and how many rows have no target."""
    scene = session.scene
    places = defaultdict(list)
    for entry in session.file.missing_values(scene).values():
        column, value = column_and_value(entry, _names(session))
        places[value].append(column or "")
    parts = (
        f"{value} in {some_texts(columns, 3) if all(columns) else 'every column'}"
        for value, columns in places.items()
    )
    unlabelled = len(session.file.table(scene).frame) - len(session.file.selection(scene).rows)
    aside = f" Set aside: {counted(unlabelled, 'row')} without a target." if unlabelled else ""
    return f"Treated as missing: {'; '.join(parts)}.{aside}"


def _names(session: Session) -> list[str]:
    """The names of the uploaded table's columns."""
    return list(session.file.plain_table(session.scene).frame.columns)
