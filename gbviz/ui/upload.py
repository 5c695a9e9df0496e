"""A visitor's own table. It lives in their session's memory, and nowhere else."""

from dataclasses import dataclass, field
from typing import Any, cast

import streamlit as st

from gbviz.data.reading import Table, read_table
from gbviz.data.selection import Selection, select, target_candidates
from gbviz.errors import InputError
from gbviz.scenes.limits import host_limits
from gbviz.scenes.scene import READING, UPLOAD, Scene
from gbviz.ui import cache, state


@dataclass
class Upload:
    name: str
    content: bytes
    last: dict[str, tuple[Any, Any]] = field(default_factory=dict)  # a step's key and result

    def table(self, scene: Scene) -> Table:
        if self.last.get("table", (None,))[0] != (given := scene.reading):
            table = read_table(self.content, name=self.name, limits=host_limits().upload, **given)
            self.last = {"table": (given, table)}
        return cast(Table, self.last["table"][1])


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
    """Makes it the data of every page. If it cannot be read, the table before it stays."""
    # A link that waits for its file has settings meant for it. Any other file starts afresh.
    scene = state.scene()
    was_awaited = is_awaited(scene)
    if reading is None:
        reading = {name: getattr(scene, name) if was_awaited else None for name in READING}
    try:
        table = file.table(Scene(**reading))
        if not target_candidates(table):
            raise InputError("No column holds numbers, so there is nothing to predict.")
    except InputError as error:
        st.session_state.refused = file, str(error)
        return
    st.session_state.update(upload=file, refused=None)
    cache.forget_upload()
    if not was_awaited:
        outdated = (*state.COLUMNS, *state.OF_THE_TARGET, "split", "bad")
        state.choose(data=UPLOAD, **dict.fromkeys(outdated))
    state.choose(**reading)


def table(scene: Scene) -> Table:
    if (file := current()) is None:
        raise InputError("This link is for a table that has not been uploaded yet.")
    return file.table(scene)


def target_name(scene: Scene) -> str:
    """By default the last numeric column, where tables usually keep it."""
    own = table(scene)
    candidates, chosen = target_candidates(own), column_names(own, [scene.target])
    if not candidates:
        raise InputError("As the file is now read, no column holds numbers.")
    return chosen[0] if chosen and chosen[0] in candidates else candidates[-1]


def column_names(own: Table, positions: Any) -> list[str]:
    names = own.frame.columns
    return [str(names[at]) for at in positions if at is not None and at < len(names)]


def selection(scene: Scene) -> Selection:
    own, target = table(scene), target_name(scene)
    file, key = cast(Upload, current()), (target, scene.use, scene.drop, scene.seed)
    if file.last.get("selection", (None,))[0] != key:
        exclude = [name for name in column_names(own, scene.drop) if name != target]
        include = [name for name in column_names(own, scene.use) if name not in (target, *exclude)]
        chosen = select(own, target, include=include, exclude=exclude, seed=scene.seed)
        file.last["selection"] = key, chosen
    return cast(Selection, file.last["selection"][1])
