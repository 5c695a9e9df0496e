"""The box for a visitor's table, and what its arrival does to their choices."""

from typing import Any

import streamlit as st

from gbviz.data.reading import Table
from gbviz.data.reading.limits import MEGABYTE
from gbviz.data.selection import class_count, default_target, last_amount
from gbviz.errors import InputError
from gbviz.scenes.limits import host_limits
from gbviz.scenes.scene import READING, UPLOAD, Scene
from gbviz.ui.runtime.session import COLUMNS, OF_THE_FILE, Session
from gbviz.ui.runtime.upload import NO_TARGET, Refusal, Upload
from gbviz.ui.widgets import controls

ANOTHER = "The link was made with another file, so this one starts afresh."
UNNAMED = (
    "The link does not say which file it was made with. Its choices of columns went by position, "
    "so check the target and the features on the Your data page."
)


def show(session: Session) -> None:
    """The box holds the file in use, or nothing."""

    def accept(files: list[Any]) -> object:
        if files:
            receive(session, Upload(files[-1].name, files[-1].getvalue()))
        elif not is_awaited:
            remove(session)
        is_true = len(files) <= 1 and not session.refusal
        return is_true and (id(session.upload), is_awaited)

    # This box gives way to the page's own. A box that moves drops its file, as if by its X.
    if is_awaited := session.awaits_upload:
        st.info("A link never holds the table itself. Upload the file to restore this view.")
    in_box = st.file_uploader(
        "Your table: CSV, text, Excel, ODS or Parquet",
        # A box for one file drops it before it sends the next, which may then be refused.
        accept_multiple_files=True,
        max_upload_size=host_limits().upload.max_bytes // MEGABYTE,
        help="It becomes the data of every page, and is kept for this visit only.",
        **controls.bound(session, "file", (id(session.upload), is_awaited), accept),
    )
    if not in_box and session.upload:
        label, icon = f"Remove {controls.text(session.upload.name)}", ":material/close:"
        st.button(label, on_click=remove, args=(session,), type="tertiary", icon=icon)


def receive(session: Session, file: Upload, reading: dict[str, Any] | None = None) -> None:
    """Makes it the data of every page. If it cannot be used, the table before it stays."""
    scene, is_awaited = session.scene, session.awaits_upload
    had_choices = not session.chosen.keys().isdisjoint(OF_THE_FILE)
    # The choices of columns and rows go by position, so they hold only for the file of their link.
    is_named = scene.file == file.digest
    is_theirs = is_named or (is_awaited and scene.file is None)
    if reading is None:
        reading = {name: getattr(scene, name) if is_theirs else None for name in READING}
    is_linked, table = is_awaited and is_named, None
    try:
        table = _usable(file.plain_table(Scene(**reading)))
    except InputError as error:
        if not is_linked:  # a link is restored with its error, and the options that mend it
            session.refusal = Refusal(file, str(error))
            return
    # It comes only once its choices are settled, or it would be read by those of the file before.
    session.forget_upload()
    withdrawn = {}
    if not is_theirs:
        withdrawn, session.undo = dict.fromkeys((*OF_THE_FILE, "bad", "kind")), []
    session.choose(**withdrawn | {"data": UPLOAD, "file": file.digest} | reading)
    # A link to this very file that names no target was made on its last amount: see `pin_target`.
    is_untargeted = is_linked and scene.target is None
    if table and is_untargeted and (amount := last_amount(table)) != default_target(table):
        session.settle(target=_position(table, amount))
    session.upload = file
    if is_awaited and had_choices and not is_named:
        session.notices = [UNNAMED if is_theirs else ANOTHER]


def remove(session: Session) -> None:
    """Forgets the uploaded table and every choice that was about it."""
    session.forget_upload()
    if session.scene.data == UPLOAD:
        session.choose(data=None)
    session.choose(**dict.fromkeys(("file", *COLUMNS, *READING)))


def pin_target(session: Session) -> None:
    """Puts a default target of two classes into the link, which would else open on an amount."""
    scene = session.scene
    plain, name = session.file.plain_table(scene), session.file.target_name(scene)
    if scene.target is None and class_count(plain.frame[name]) == 2:
        session.settle(target=_position(plain, name))


def _usable(table: Table) -> Table:
    """Returns the table, or raises InputError unless it has a possible target and a feature."""
    if table.frame.shape[1] < 2:
        raise InputError("It has only one column, and needs a target and a feature.")
    if default_target(table) is None:
        raise InputError(NO_TARGET)
    return table


def _position(table: Table, name: str | None) -> int | None:
    """The position of the column that has this name, or None if no name is given."""
    return None if name is None else table.frame.columns.tolist().index(name)
