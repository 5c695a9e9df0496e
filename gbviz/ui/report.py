"""The button that makes a report of the current data, and then offers it for download."""

import zlib
from dataclasses import fields

import pandas as pd
import streamlit as st

from gbviz.data.reading.options import Options
from gbviz.errors import InputError
from gbviz.scenes.limits import host_limits
from gbviz.scenes.scene import UPLOAD, Scene
from gbviz.studies import wording
from gbviz.studies.progress import Study
from gbviz.studies.verdict.comparison import Verdict
from gbviz.ui import cache, state, upload, work
from gbviz.ui.controls import text

HELP = (
    "One HTML file that works offline and prints well: the loss to use, when to stop, the suspect "
    "rows, a player, and a script that reproduces it. It contains rows of the data."
)


def button(scene: Scene) -> None:
    try:
        key = ("report", work.verdict_key(scene), scene.corruption, _reading(scene))
    except InputError:  # the page itself says what is wrong with the data
        st.button("Make a report", icon=":material/description:", width="stretch", disabled=True)
        return
    place = st.empty()
    packed = cache.store("studies").get(key)
    if packed is None:
        if not place.button(
            "Make a report", icon=":material/description:", width="stretch", help=HELP
        ):
            return
        try:
            known = work.verdict(scene), work.suspects(scene)
            packed = work.study(key, "Making the report", lambda: _packed_report(scene, *known))
        except InputError as error:
            st.error(text(error), icon=":material/error:")
            return
    place.download_button(
        "Download the report",
        lambda: zlib.decompress(packed),
        f"{wording.file_stem(work.whole_data(scene).name)}-report.html",
        "text/html",
        type="primary",
        icon=":material/download:",
        width="stretch",
        help=HELP,
        on_click="ignore",
    )


def _packed_report(scene: Scene, verdict: Verdict, suspects: pd.DataFrame) -> Study[bytes]:
    """Compressed, since it waits in memory and is mostly plotly.js."""
    from gbviz.export.report import Subject, report_study

    split, max_rounds = work.split(scene), host_limits().verdict_rounds
    if scene.data == UPLOAD:
        file = upload.table(scene), dict(_reading(scene)), upload.selection(scene)
        subject = Subject.of_file(*file, scene.settings(), split, max_rounds, scene.corruption)
    else:
        subject = Subject.of_built_in(scene, split, max_rounds)
    report = yield from report_study(subject, verdict, suspects)
    return zlib.compress(report.html.encode())


def _reading(scene: Scene) -> tuple[tuple[str, object], ...]:
    """The reading options under `read_table`'s names."""
    names = zip(fields(Options), state.READING, strict=True)
    return tuple((option.name, getattr(scene, name)) for option, name in names)
