"""A visitor's own table. It lives in their session's memory, and nowhere else."""

import hashlib
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, cast
from urllib.parse import quote, unquote

import streamlit as st

from gbviz.data.reading import Table, read_table
from gbviz.data.selection import (
    Selection,
    class_count,
    default_target,
    is_candidate,
    last_amount,
    read_target,
    select,
)
from gbviz.errors import InputError
from gbviz.scenes.limits import host_limits
from gbviz.scenes.scene import READING, UPLOAD, Scene
from gbviz.ui import cache, state

ANOTHER = "The link was made with another file, so this one starts afresh."
NO_TARGET = "No column holds numbers or classes to predict. Ids and constants do not count."
UNNAMED = (
    "The link does not say which file it was made with. Its choices of columns went by position, "
    "so check the target and the features on the Your data page."
)


@dataclass
class Upload:
    name: str
    content: bytes
    last: dict[str, tuple[Any, Any]] = field(default_factory=dict)  # a step's key and result
    model: "Upload | None" = None  # the file of a fitted model, which goes when its table does

    @cached_property
    def digest(self) -> str:
        """Too short to give anything away."""
        return hashlib.sha256(self.content).hexdigest()[:8]

    def table(self, scene: Scene, missing: tuple[str, ...] = ()) -> Table:
        """The plain table, with nothing taken as missing, is kept too: it names the columns."""
        step = "table" if missing else "plain"
        given: dict[str, Any] = scene.reading | {"missing": missing}
        if self.last.get(step, (None,))[0] != given:
            table = read_table(self.content, name=self.name, limits=host_limits().upload, **given)
            self.last[step] = given, table
        return cast(Table, self.last[step][1])

    def classes(self, scene: Scene) -> tuple[Any, ...]:
        """Of the target. Every look at the scene asks, so even a refusal is remembered."""
        key = scene.reading, scene.missing, scene.target, scene.task_
        if self.last.get("classes", (None,))[0] != key:
            classes: tuple[Any, ...] = ()
            with suppress(InputError):  # the page says what is wrong
                classes = read_target(table(scene), target_name(scene), scene.task_)[1]
            self.last["classes"] = key, classes
        return cast(tuple[Any, ...], self.last["classes"][1])


def current() -> Upload | None:
    return cast(Upload | None, st.session_state.get("upload"))


def is_awaited(scene: Scene) -> bool:
    """Whether the visitor came by a link to a table that they have yet to upload."""
    return scene.data == UPLOAD and current() is None


def refused() -> tuple[Upload, str] | None:
    """The latest file, with the reason, if it could not be read."""
    return cast(tuple[Upload, str] | None, st.session_state.get("refused"))


def dismiss() -> None:
    st.session_state.refused = None


def receive(file: Upload, reading: dict[str, Any] | None = None) -> None:
    """Makes it the data of every page. If it cannot be used, the table before it stays."""
    scene, had_choices = state.scene(), set(state.OF_THE_FILE) & set(st.session_state.chosen)
    # The choices of columns and rows go by position, so they hold only for the file of their link.
    is_unnamed = is_awaited(scene) and scene.file is None
    is_theirs = is_unnamed or scene.file == file.digest
    is_restored = is_awaited(scene) and scene.file == file.digest
    if reading is None:
        reading = {name: getattr(scene, name) if is_theirs else None for name in READING}
    try:
        _check_usable(own := file.table(Scene(**reading)))
    except InputError as error:
        st.session_state.refused = file, str(error)
        return
    notices = [UNNAMED if is_theirs else ANOTHER] * bool(is_awaited(scene) and had_choices)
    # Not before its choices are settled, or it would be read by those of the file before it.
    st.session_state.update(upload=None, refused=None)
    cache.forget_upload()
    if not is_theirs:
        state.choose(**dict.fromkeys((*state.OF_THE_FILE, "bad")))
        st.session_state.undo = []
    state.choose(data=UPLOAD, file=file.digest, **reading)
    # A link to this very file that names no target was made on its last amount: see `pin_target`.
    is_untargeted = is_restored and scene.target is None
    if is_untargeted and (amount := last_amount(own)) != default_target(own):
        state.settle(target=_position(own, amount))
    st.session_state.upload = file
    st.session_state.notices = [] if scene.file == file.digest else notices


def remove() -> None:
    st.session_state.update(upload=None, refused=None)
    cache.forget_upload()
    if state.scene().data == UPLOAD:
        state.choose(data=None)
    state.choose(**dict.fromkeys(("file", *state.COLUMNS, *READING)))


def _check_usable(own: Table) -> None:
    if own.frame.shape[1] < 2:
        raise InputError("It has only one column, and needs a target and a feature.")
    if default_target(own) is None:
        raise InputError(NO_TARGET)


def table(scene: Scene) -> Table:
    return _file().table(scene, tuple(missing_values(scene).values()))


def plain_table(scene: Scene) -> Table:
    """Before any value is taken as missing."""
    return _file().table(scene)


def _file() -> Upload:
    if (file := current()) is None:
        raise InputError("This link is for a table that has not been uploaded yet.")
    return file


def reading(scene: Scene) -> dict[str, Any]:
    """The arguments with which `read_table` gives this table."""
    return scene.reading | {"missing": list(missing_values(scene).values()) or None}


def missing_values(scene: Scene) -> dict[str, str]:
    """Each entry of the scene's `missing`, with its column by name, as `read_table` takes it."""
    entries = {}
    for entry in scene.missing:
        at, _, value = entry.rpartition(":")
        for prefix in column_names(plain_table(scene), [int(at)]) if at else [""]:
            entries[entry] = f"{prefix}{'=' * bool(at)}{unquote(value)}"
    return entries


def missing_entry(scene: Scene, column: str | None, value: str) -> str:
    """The way back, since a link holds no names."""
    at = f"{plain_table(scene).frame.columns.get_loc(column)}:" if column else ""
    return at + quote(value)


def target_name(scene: Scene) -> str:
    """What is taken as missing never moves it, even if that empties its column."""
    plain, file = plain_table(scene), _file()
    if file.last.get("default", (None,))[0] is not plain:
        file.last["default"] = plain, default_target(plain)
    if (default := file.last["default"][1]) is None:
        raise InputError(NO_TARGET)
    frames, asked = (plain.frame, table(scene).frame), column_names(plain, [scene.target])
    return next((name for name in asked for own in frames if is_candidate(own[name])), default)


def pin_target(scene: Scene) -> None:
    """Puts a default target of two classes into the link, which would else open on an amount."""
    plain, name = plain_table(scene), target_name(scene)
    if scene.target is None and class_count(plain.frame[name]) == 2:
        state.settle(target=_position(plain, name))


def _position(own: Table, name: str | None) -> int | None:
    return None if name is None else own.frame.columns.tolist().index(name)


def column_names(own: Table, positions: Any) -> list[str]:
    names = own.frame.columns
    return [str(names[at]) for at in positions if at is not None and at < len(names)]


def selection(scene: Scene) -> Selection:
    own, target = table(scene), target_name(scene)
    file, key = _file(), (own, target, scene.task_, scene.use, scene.drop, scene.seed)
    if file.last.get("selection", (None,))[0] != key:
        exclude = [name for name in column_names(own, scene.drop) if name != target]
        include = [name for name in column_names(own, scene.use) if name not in (target, *exclude)]
        chosen = select(
            own, target, task=scene.task_, include=include, exclude=exclude, seed=scene.seed
        )
        file.last["selection"] = key, chosen
    return cast(Selection, file.last["selection"][1])
