"""A visitor's own fitted model, given beside their table. Rounds and Losses then show it."""

from dataclasses import replace
from typing import Any, cast

import streamlit as st

from gbviz.data.reading.limits import MEGABYTE
from gbviz.errors import InputError
from gbviz.scenes.limits import host_limits
from gbviz.scenes.scene import UPLOAD, Scene
from gbviz.studies.rounds.replay import Replay
from gbviz.ui import cache, controls, state, upload, work

HELP = (
    "As XGBoost or LightGBM saved it with save_model. The Rounds page then shows that model as it "
    "is, on this table. Nothing is refitted."
)
NOT_JUDGED = (
    "The verdict and the report use the sidebar's settings, since a file holds none. To judge the "
    "model itself, call `gbviz.compare_losses(X, y, model=…)` in Python."
)


def current(scene: Scene) -> upload.Upload | None:
    table = upload.current() if scene.data == UPLOAD else None
    return table.model if table else None


def box(scene: Scene) -> None:
    table, most = upload.current(), host_limits().model_bytes
    if not (table and most and scene.data == UPLOAD):
        return

    def accept(file: Any) -> object:
        _use(upload.Upload(file.name, file.getvalue()) if file else None)
        return id(table), id(table.model)

    with st.expander("A model that you already have", expanded=bool(table.model)):
        in_box = st.file_uploader(
            "Its file: XGBoost's JSON or UBJSON, or LightGBM's text",
            max_upload_size=most // MEGABYTE,
            help=HELP,
            **controls.bound("model", (id(table), id(table.model)), accept),
        )
        if table.model:
            try:
                label = f"See its {shown_replay(scene).rounds:,} rounds"
                st.page_link(
                    st.session_state.pages["rounds"], label=label, icon=":material/play_arrow:"
                )
                st.caption(NOT_JUDGED)
            except InputError as error:
                controls.refuse(error)
        if table.model and not in_box:
            remove_button(table.model)


def remove_button(file: upload.Upload) -> None:
    label = f"Remove {controls.text(file.name)}"
    st.button(label, on_click=_use, args=(None,), type="tertiary", icon=":material/close:")


def _use(file: upload.Upload | None) -> None:
    cast(upload.Upload, upload.current()).model = file
    state.choose(**dict.fromkeys(("round", "x", "row", "label", "zoom", "hide")))


def shown_replay(scene: Scene) -> Replay:
    """Their model if they gave one, and otherwise the fit that the sidebar describes."""
    if (file := current(scene)) is None:
        return work.replay(work.data(scene), scene.settings())
    from gbviz.studies.rounds.watching import watch_table  # it loads scikit-learn

    table, target = upload.table(scene), upload.target_name(scene)

    def watch() -> Replay:
        exclude = [name for name in upload.column_names(table, scene.drop) if name != target]
        whole, notes = watch_table(file.content, table, target, exclude=exclude)
        named = replace(whole.dataset, name=f"{file.name} on {table.name}")
        return Replay(
            work.live_sample(named), replace(whole.model, warnings=(" ".join(notes),) * bool(notes))
        )

    return cache.remember(("watched", file.digest, table, target, scene.drop), watch)


def key_of(scene: Scene, replay: Replay) -> object:
    """What tells the shown replay from any other, for the caches of its charts."""
    file = current(scene)
    return replay.dataset.digest, file.digest if file else replay.model.settings
