"""The button that makes a report of the current data, and then offers it for download."""

import zlib
from collections.abc import Callable, Hashable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any, cast

import streamlit as st

from gbviz.errors import InputError
from gbviz.scenes.limits import host_limits
from gbviz.scenes.scene import UPLOAD, Scene
from gbviz.studies import wording
from gbviz.studies.progress import Study
from gbviz.studies.verdict.outcome import Verdict
from gbviz.studies.verdict.saved_model import saved_model_note
from gbviz.ui import cache, controls, model_file, state, upload, work
from gbviz.ui.pages import Page
from gbviz.ui.workers import elsewhere

HELP = (
    "One HTML file that works offline and prints well: the loss to use, when to stop, the suspect "
    "rows, a player, and a script that reproduces it. It contains rows of the data."
)


def button(scene: Scene, page: Page) -> None:
    place = st.empty()
    make = partial(place.button, "Make a report", icon=":material/description:", width="stretch")
    if page.preset and getattr(scene, page.preset):
        make(disabled=True, help="A report is about the sidebar's data. Turn the preset off first.")
        return
    try:
        key = _key(scene)
    except InputError:  # the page itself says what is wrong with the data
        make(disabled=True)
        return
    packed = cache.store("studies").get(key)
    if packed is None:
        make(help=HELP, on_click=_ask)
        if st.session_state.get("report") != key:
            return
        try:
            packed = work.study(
                key,
                "Making the report",
                _report(scene, with_saved_model(scene, work.verdict(scene))),
            )
        except Exception as error:
            del st.session_state.report
            if not isinstance(error, InputError):
                raise
            controls.refuse(error)
            return
    name = f"{wording.file_stem(work.whole_data(scene).name)}-report.html"
    look: dict[str, Any] = {"type": "primary", "width": "stretch", **controls.DOWNLOAD}
    unpacked = partial(zlib.decompress, packed)
    place.download_button("Download the report", unpacked, name, "text/html", help=HELP, **look)


def with_saved_model(scene: Scene, verdict: Verdict) -> Verdict:
    """With a first note on the errors of an uploaded model, if there is one that can be read."""
    if (file := model_file.current(scene)) is None:
        return verdict
    try:
        replay = model_file.shown_replay(scene)
    except InputError:  # which the model's own box shows
        return verdict
    note = cache.remember(
        ("saved model's errors", model_file.key_of(scene, replay), work.verdict_key(scene)),
        lambda: saved_model_note(file.name, replay, verdict),
    )
    return replace(verdict, notes=(note, *verdict.notes))


def _key(scene: Scene) -> Hashable:
    model, answers = model_file.current(scene), st.session_state.get("model answers")
    file = repr(scene.reading), scene.missing, scene.drop, model and model.digest, answers
    return "report", work.verdict_key(scene), scene.corruption, file


def _ask() -> None:
    """For the settings of now, which may be newer than the button. It outlasts a run cut short."""
    with suppress(InputError):
        st.session_state.report = _key(state.scene())


def _report(scene: Scene, verdict: Verdict) -> Callable[[object], Study[bytes]]:
    """Compressed, since it waits in memory and is mostly plotly.js."""
    from gbviz.export.report import Subject, report_study

    split, max_rounds = work.split(scene), host_limits().verdict_rounds
    if scene.data == UPLOAD:
        content = cast(upload.Upload, upload.current()).content
        file = content, upload.table(scene), upload.reading(scene), upload.selection(scene)
        subject = Subject.of_file(*file, scene.settings(), split, max_rounds, scene.corruption)
    else:
        subject = Subject.of_built_in(scene, split, max_rounds)

    def start(_: object) -> Study[bytes]:
        report = yield from elsewhere(partial(report_study, subject, verdict))
        return zlib.compress(report.html.encode())

    return start
