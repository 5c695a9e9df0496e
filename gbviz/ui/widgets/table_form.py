"""The controls for how a file is read and which columns are used."""

from typing import Any

import streamlit as st

from gbviz.data.classes import MOST_CLASSES
from gbviz.data.reading import Table
from gbviz.data.reading.encoding import GUESSED, readings_of_word
from gbviz.data.reading.options import SEPARATOR_NAMES, without_flags
from gbviz.data.selection import class_count, is_candidate
from gbviz.errors import InputError
from gbviz.scenes.scene import ENCODINGS, READING, UPLOAD
from gbviz.studies.wording import counted
from gbviz.ui.runtime.session import Session
from gbviz.ui.runtime.upload import Upload
from gbviz.ui.widgets import (
    controls,
    missing_form,
    upload_box,
)
from gbviz.ui.widgets.controls import text

PREVIEW_ROWS = 50
AUTOMATIC = "Automatic"
HEADER = "The line of the column names; 0 if there are none."
_CHOICES: dict[str, tuple[str, dict[Any, str]]] = {
    "sep": ("Separator", {name: name.capitalize() for name in SEPARATOR_NAMES.values()}),
    "decimal": ("Decimal mark", {"point": "Point: 1.5", "comma": "Comma: 1,5"}),
    "encoding": ("Encoding", {name: name for name in ENCODINGS}),
    "dayfirst": ("Day first", {True: "Yes: 31/12", False: "No: 12/31"}),
}


def show(session: Session) -> None:
    """Shows the controls to try a refused file again, and how the table in use was read."""
    with st.container():
        if session.refusal:
            _second_try(session, session.refusal.file, session.refusal.reason)
        if session.scene.data == UPLOAD and session.upload:
            _how_it_was_read(session)


def _second_try(session: Session, file: Upload, reason: str) -> None:
    """Options for a file that was refused. They leave the table in use as it is."""
    kept = f" {before.name} is still in use." if (before := session.upload) else ""
    controls.refuse(f"{file.name} was not read. {reason}{kept}")
    keys = {name: f"retry {name} {file.digest}" for name in READING}

    def retry() -> None:
        reading = {name: session.widget_value(key) for name, key in keys.items()}
        upload_box.receive(session, file, reading)

    def dismiss() -> None:
        session.refusal = None

    with st.container(horizontal=True, vertical_alignment="bottom"):
        style: dict[str, Any] = {"placeholder": AUTOMATIC, "on_change": retry, "width": 140}
        st.number_input("Sheet", 1, 1000, None, key=keys["tab"], help="Its number.", **style)
        st.number_input("Header row", 0, 10_000, None, key=keys["header"], help=HEADER, **style)
        for name, (label, options) in _CHOICES.items():
            st.selectbox(label, list(options), None, options.__getitem__, keys[name], **style)
        st.button("Dismiss", on_click=dismiss, type="tertiary")


def _how_it_was_read(session: Session) -> None:
    """Shows a summary of the uploaded table, and an expander with reading options and a preview."""
    scene = session.scene
    table = selection = None
    has_words = False
    try:
        table = session.file.table(scene)
        selection = session.file.selection(scene)
        notes = [note for note in (*table.notes, *selection.notes) if not note.startswith(GUESSED)]
        features = counted(selection.dataset.features.shape[1], "feature")
        summary = f"{table.name}: {counted(len(selection.rows), 'row')} and {features}."
        st.caption(text(without_flags(" ".join((summary, *notes)))))
    except InputError:  # the page shows the reason, and these controls are the mend
        if table is not None:
            target(session)
            has_words = missing_form.words(session)
    if table is not None:
        _ask_encoding(session, table)

    needs_mending = selection is None and not has_words
    with st.expander("Features, and how the file was read", expanded=needs_mending):
        with st.container(horizontal=True):
            if table is None or len(table.sheets) > 1:
                asked = {scene.tab: f"{scene.tab}"} if scene.tab else {}
                sheets = {None: AUTOMATIC} | (dict(enumerate(table.sheets, 1)) if table else asked)
                controls.pick(session, "tab", "Sheet", sheets, "Of the workbook.", width=150)
            style: dict[str, Any] = {"placeholder": AUTOMATIC, "width": 140}
            controls.whole(session, "header", "Header row", 0, 10_000, HEADER, **style)
            for name, (label, options) in _CHOICES.items():
                help = "Set it if the table below looks wrong."
                controls.pick(session, name, label, {None: AUTOMATIC} | options, help, width=140)
        if table is not None or scene.missing:
            missing_form.box(session)
        if table is not None:
            names = [str(name) for name in table.frame.columns]
            _features(session, names, selection.left_out if selection else None)
            preview = table.frame.head(PREVIEW_ROWS).set_axis(table.lines[:PREVIEW_ROWS])
            st.dataframe(preview.rename_axis("Line "), height=240)


def _ask_encoding(session: Session, table: Table) -> None:
    """Where the encoding is a guess, shows a word of the file as each likely one reads it."""
    file = session.upload
    if not file or not any(note.startswith(GUESSED) for note in table.notes):
        return
    question = "Which of these is spelled right? If none is, set **Encoding** below."
    st.warning(f"{GUESSED}: cp1252. {question}", icon=":material/translate:")
    with st.container(horizontal=True):
        for encoding, word in readings_of_word(file.content).items():
            label, chosen = text(f"{word} ({encoding})"), {"encoding": encoding}
            st.button(label, on_click=session.choose, kwargs=chosen)


def _features(session: Session, names: list[str], left_out: dict[str, str] | None) -> None:
    """Shows the box for choosing which columns are used as features."""
    scene = session.scene
    target_at = names.index(session.file.target_name(scene))
    options = [at for at in range(len(names)) if at != target_at]
    used = [at for at in options if left_out is not None and names[at] not in left_out]

    def choose(picked: tuple[int, ...]) -> None:
        now, before = set(picked), set(used)
        use, drop = set(scene.use) & now | now - before, set(scene.drop) - now | before - now
        session.choose(use=tuple(sorted(use)), drop=tuple(sorted(drop)))

    help = "Row ids, constant columns and free text start out left out."
    controls.several(
        session, "use", "Features", {at: names[at] for at in options}, help, used, choose
    )


def target(session: Session) -> None:
    """Shows the target's controls side by side in one row."""
    with st.container(horizontal=True, vertical_alignment="bottom"):
        _target(session)


def _target(session: Session) -> None:
    """Shows the choice of target column, and a button to switch between amounts and classes."""
    scene = session.scene
    table = session.file.table(scene)
    names = [str(name) for name in table.frame.columns]
    chosen = session.file.target_name(scene)
    upload_box.pin_target(session)
    options = {
        at: name
        for at, name in enumerate(names)
        if name == chosen or is_candidate(table.frame[name])
    }
    help = f"The column to predict: numbers, or 2 to {MOST_CLASSES} classes."
    controls.pick(session, "target", "Target", options, help, value=names.index(chosen))
    help = "Classes are names, such as 0 for no and 1 for yes. Amounts have an order and a size."
    if scene.classes and table.frame[chosen].dtype.kind in "iuf":
        amounts = {"task_": "regression" if len(scene.classes) == 2 else None}
        st.button("Treat as amounts", help=help, on_click=session.choose, kwargs=amounts)
    elif not scene.classes and (count := class_count(table.frame[chosen])) > 1:
        st.button(
            f"Treat its {count} values as classes",
            help=help,
            on_click=session.choose,
            kwargs={"task_": "classification"},
        )
