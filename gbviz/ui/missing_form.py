"""Controls that treat values of an upload as missing: a click for codes or words, and a box."""

from collections import defaultdict
from functools import partial

import streamlit as st

from gbviz.data.codes import Code, find_codes, shown, typed
from gbviz.data.phrases import counted, listed
from gbviz.data.reading.missing import column_and_value
from gbviz.data.reading.wording import some_texts
from gbviz.data.selection import words_in_target
from gbviz.scenes.scene import CHOICES, UPLOAD, Scene
from gbviz.ui import cache, controls, state, upload
from gbviz.ui.controls import text

CLICK = "Only in the columns where it was found. Your file stays as it is, and you can undo this."
BOX = "Type a number or a word, and press Enter. Write column=value for one column alone."


def codes(scene: Scene) -> None:
    """Offers to treat the codes that are left as missing, and says what is so treated."""
    if scene.data != UPLOAD:
        return
    data = upload.selection(scene).dataset
    found = cache.remember(("codes", data.digest), lambda: find_codes(data))
    with st.container(horizontal=True, vertical_alignment="center"):
        for are_doubtful in (False, True):
            if some := [code for code in found if code.is_doubtful == are_doubtful]:
                _offer(scene, some)
        if upload.missing_values(scene):
            st.markdown(text(_status(scene)), width="content")
            st.button("Undo", icon=":material/undo:", on_click=partial(state.choose, missing=None))


def words(scene: Scene) -> bool:
    """Offers to treat the words in a target of numbers as missing. Returns whether it has any."""
    target = upload.target_name(scene)
    found = words_in_target(upload.table(scene), target, scene.task_)
    if distinct := list(map(str, found.value_counts().index)):
        entries = [*upload.missing_values(scene).values(), *(f"{target}={w}" for w in distinct)]
        rows = counted(len(found), "row")
        label = f"Treat {some_texts(distinct, 3)} as missing, and set aside {rows}"
        st.button(text(label), type="primary", help=CLICK, on_click=_choose, args=(scene, entries))
    return bool(distinct)


def _offer(scene: Scene, found: list[Code]) -> None:
    values = listed(list(dict.fromkeys(shown(code.value) for code in found)))
    entries = [f"{code.column}={typed(code.value)}" for code in found]
    treat = partial(_choose, scene, [*upload.missing_values(scene).values(), *entries])
    if found[0].is_doubtful:
        label = f"Treat 0 in {some_texts([code.column for code in found], 3)} as missing"
        st.button(text(label), help=CLICK, on_click=treat)
    else:
        st.button(f"Treat {values} as missing", type="primary", help=CLICK, on_click=treat)


def box(scene: Scene) -> None:
    def accept(picked: list[str]) -> object:
        _choose(scene, picked)
        return picked

    entries = list(upload.missing_values(scene).values())
    style = controls.bound("missing", entries, accept)
    style |= {"accept_new_options": True, "placeholder": "Such as -999 or price=0", "help": BOX}
    st.multiselect("Missing values", entries, entries, **style)
    if reason := st.session_state.pop("missing refused", None):
        controls.refuse(reason)


def _choose(scene: Scene, entries: list[str]) -> None:
    """What a link could not hold changes nothing."""
    names = _names(scene)
    try:
        held = (upload.missing_entry(scene, *column_and_value(each, names)) for each in entries)
        state.choose(missing=CHOICES["missing"].parse(",".join(held)))
    except ValueError as error:
        st.session_state["missing refused"] = f"The missing values stay as they were: {error}"


def _status(scene: Scene) -> str:
    places = defaultdict(list)
    for entry in upload.missing_values(scene).values():
        column, value = column_and_value(entry, _names(scene))
        places[value].append(column or "")
    parts = (
        f"{value} in {some_texts(columns, 3) if all(columns) else 'every column'}"
        for value, columns in places.items()
    )
    unlabelled = len(upload.table(scene).frame) - len(upload.selection(scene).rows)
    aside = f" Set aside: {counted(unlabelled, 'row')} without a target." * bool(unlabelled)
    return f"Treated as missing: {'; '.join(parts)}.{aside}"


def _names(scene: Scene) -> list[str]:
    return list(upload.plain_table(scene).frame.columns)
