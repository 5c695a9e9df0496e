"""The button that makes a report of the current data, and then offers it for download."""

import zlib
from collections.abc import Callable, Hashable
from contextlib import suppress
from functools import partial
from typing import Any

import streamlit as st

from gbviz.errors import InputError
from gbviz.scenes.limits import host_limits
from gbviz.scenes.scene import UPLOAD, Scene
from gbviz.studies import wording
from gbviz.studies.progress import Study
from gbviz.studies.verdict.outcome import Verdict
from gbviz.ui import cache, controls, state, upload, work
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
            packed = work.study(key, "Making the report", _report(scene, work.verdict(scene)))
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


def _key(scene: Scene) -> Hashable:
    return "report", work.verdict_key(scene), scene.corruption, repr(scene.reading), scene.missing


def _ask() -> None:
    """For the settings of now, which may be newer than the button. It outlasts a run cut short."""
    with suppress(InputError):
        st.session_state.report = _key(state.scene())


def _report(scene: Scene, verdict: Verdict) -> Callable[[object], Study[bytes]]:
    """Compressed, since it waits in memory and is mostly plotly.js."""
    from gbviz.export.report import Subject, report_study

    split, max_rounds = work.split(scene), host_limits().verdict_rounds
    if scene.data == UPLOAD:
        file = upload.table(scene), upload.reading(scene), upload.selection(scene)
        subject = Subject.of_file(*file, scene.settings(), split, max_rounds, scene.corruption)
    else:
        subject = Subject.of_built_in(scene, split, max_rounds)

    def start(_: object) -> Study[bytes]:
        report = yield from elsewhere(partial(report_study, subject, verdict))
        return zlib.compress(report.html.encode())

    return start
