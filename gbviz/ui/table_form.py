"""The upload box, and the controls for how a file is read and which columns are used."""

from typing import Any

import streamlit as st

from gbviz.data.classes import MOST_CLASSES
from gbviz.data.reading import Table
from gbviz.data.reading.encoding import GUESSED, readings_of_word
from gbviz.data.reading.limits import MEGABYTE
from gbviz.data.reading.options import SEPARATOR_NAMES, without_flags
from gbviz.data.selection import class_count, is_candidate
from gbviz.errors import InputError
from gbviz.scenes.limits import host_limits
from gbviz.scenes.scene import ENCODINGS, READING, UPLOAD, Scene
from gbviz.studies.wording import counted
from gbviz.ui import controls, missing_form, state, upload
from gbviz.ui.controls import text

PREVIEW_ROWS = 50
AUTOMATIC = "Automatic"
HEADER = "The line of the column names; 0 if there are none."
_CHOICES: dict[str, tuple[str, dict[Any, str]]] = {
    "sep": ("Separator", {name: name.capitalize() for name in SEPARATOR_NAMES.values()}),
    "decimal": ("Decimal mark", {"point": "Point: 1.5", "comma": "Comma: 1,5"}),
    "encoding": ("Encoding", {name: name for name in ENCODINGS}),
    "dayfirst": ("Day first", {True: "Yes: 31/12", False: "No: 12/31"}),
}


def show(scene: Scene) -> None:
    with st.container():
        if refusal := upload.refused():
            _second_try(*refusal)
        elif scene.data == UPLOAD and upload.current():
            _how_it_was_read(scene)


def uploader(scene: Scene) -> None:
    """The box holds the file in use, or nothing."""

    def accept(files: list[Any]) -> object:
        if files:
            upload.receive(upload.Upload(files[-1].name, files[-1].getvalue()))
        elif not is_awaited:
            upload.remove()
        is_true = len(files) <= 1 and not upload.refused()
        return is_true and (id(upload.current()), is_awaited)

    # This box gives way to the page's own. A box that moves drops its file, as if by its X.
    if is_awaited := upload.is_awaited(scene):
        st.info("A link never holds the table itself. Upload the file to restore this view.")
    in_box = st.file_uploader(
        "Your table: CSV, text, Excel, ODS or Parquet",
        # A box for one file drops it before it sends the next, which may then be refused.
        accept_multiple_files=True,
        max_upload_size=host_limits().upload.max_bytes // MEGABYTE,
        help="It becomes the data of every page, and is kept for this visit only.",
        **controls.bound("file", (id(upload.current()), is_awaited), accept),
    )
    if not in_box and (file := upload.current()):
        label, icon = f"Remove {text(file.name)}", ":material/close:"
        st.button(label, on_click=upload.remove, type="tertiary", icon=icon)


def _second_try(file: upload.Upload, reason: str) -> None:
    """Options for a file that was refused. They leave the table in use as it is."""
    kept = f" {before.name} is still in use." if (before := upload.current()) else ""
    controls.refuse(f"{file.name} was not read. {reason}{kept}")
    keys = {name: f"retry {name} {file.digest}" for name in READING}

    def retry() -> None:
        upload.receive(file, {name: st.session_state.get(key) for name, key in keys.items()})

    with st.container(horizontal=True, vertical_alignment="bottom"):
        style: dict[str, Any] = {"placeholder": AUTOMATIC, "on_change": retry, "width": 140}
        st.number_input("Sheet", 1, 1000, None, key=keys["tab"], help="Its number.", **style)
        st.number_input("Header row", 0, 10_000, None, key=keys["header"], help=HEADER, **style)
        for name, (label, options) in _CHOICES.items():
            st.selectbox(label, list(options), None, options.__getitem__, keys[name], **style)
        st.button("Dismiss", on_click=upload.dismiss, type="tertiary")


def _how_it_was_read(scene: Scene) -> None:
    table = selection = None
    has_words = False
    try:
        table = upload.table(scene)
        selection = upload.selection(scene)
        notes = [note for note in (*table.notes, *selection.notes) if not note.startswith(GUESSED)]
        features = counted(selection.dataset.features.shape[1], "feature")
        summary = f"{table.name}: {counted(len(selection.rows), 'row')} and {features}."
        st.caption(text(without_flags(" ".join((summary, *notes)))))
    except InputError:  # the page shows the reason, and these controls are the mend
        if table is not None:
            target(scene)
            has_words = missing_form.words(scene)
    if table is not None:
        _ask_encoding(table)

    needs_mending = selection is None and not has_words
    with st.expander("Features, and how the file was read", expanded=needs_mending):
        with st.container(horizontal=True):
            if table is None or len(table.sheets) > 1:
                asked = {scene.tab: f"{scene.tab}"} if scene.tab else {}
                sheets = {None: AUTOMATIC} | (dict(enumerate(table.sheets, 1)) if table else asked)
                controls.pick("tab", "Sheet", sheets, "Of the workbook.", width=150)
            style: dict[str, Any] = {"placeholder": AUTOMATIC, "width": 140}
            controls.whole("header", "Header row", 0, 10_000, HEADER, **style)
            for name, (label, options) in _CHOICES.items():
                help = "Set it if the table below looks wrong."
                controls.pick(name, label, {None: AUTOMATIC} | options, help, width=140)
        if table is not None or scene.missing:
            missing_form.box(scene)
        if table is not None:
            names = [str(name) for name in table.frame.columns]
            _features(scene, names, selection.left_out if selection else None)
            preview = table.frame.head(PREVIEW_ROWS).set_axis(table.lines[:PREVIEW_ROWS])
            st.dataframe(preview.rename_axis("Line "), height=240)


def _ask_encoding(table: Table) -> None:
    """Where the encoding is a guess, shows a word of the file as each likely one reads it."""
    file = upload.current()
    if not file or not any(note.startswith(GUESSED) for note in table.notes):
        return
    question = "Which of these is spelled right? If none is, set **Encoding** below."
    st.warning(f"{GUESSED}: cp1252. {question}", icon=":material/translate:")
    with st.container(horizontal=True):
        for encoding, word in readings_of_word(file.content).items():
            label, chosen = text(f"{word} ({encoding})"), {"encoding": encoding}
            st.button(label, on_click=state.choose, kwargs=chosen)


def _features(scene: Scene, names: list[str], left_out: dict[str, str] | None) -> None:
    target_at = names.index(upload.target_name(scene))
    options = [at for at in range(len(names)) if at != target_at]
    used = [at for at in options if left_out is not None and names[at] not in left_out]

    def choose(picked: tuple[int, ...]) -> None:
        now, before = set(picked), set(used)
        use, drop = set(scene.use) & now | now - before, set(scene.drop) - now | before - now
        state.choose(use=tuple(sorted(use)), drop=tuple(sorted(drop)))

    help = "Row ids, constant columns and free text start out left out."
    controls.several("use", "Features", {at: names[at] for at in options}, help, used, choose)


def target(scene: Scene) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        _target(scene)


def _target(scene: Scene) -> None:
    table = upload.table(scene)
    names = [str(name) for name in table.frame.columns]
    chosen = upload.target_name(scene)
    upload.pin_target(scene)
    options = {
        at: name
        for at, name in enumerate(names)
        if name == chosen or is_candidate(table.frame[name])
    }
    help = f"The column to predict: numbers, or 2 to {MOST_CLASSES} classes."
    controls.pick("target", "Target", options, help, value=names.index(chosen))
    help = "Classes are names, such as 0 for no and 1 for yes. Amounts have an order and a size."
    if scene.classes and table.frame[chosen].dtype.kind in "iuf":
        amounts = {"task_": "regression" if len(scene.classes) == 2 else None}
        st.button("Treat as amounts", help=help, on_click=state.choose, kwargs=amounts)
    elif not scene.classes and (count := class_count(table.frame[chosen])) > 1:
        st.button(
            f"Treat its {count} values as classes",
            help=help,
            on_click=state.choose,
            kwargs={"task_": "classification"},
        )
