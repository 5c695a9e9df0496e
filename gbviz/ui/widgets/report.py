"""The button that makes a report of the current data, and then offers it for download."""

import zlib
from collections.abc import Hashable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from gbviz.errors import InputError
from gbviz.scenes.limits import host_limits
from gbviz.scenes.scene import UPLOAD
from gbviz.studies import wording
from gbviz.studies.verdict.outcome import Verdict
from gbviz.studies.verdict.saved_model import saved_model_note
from gbviz.ui import results, tasks
from gbviz.ui.pages import Page
from gbviz.ui.runtime import work
from gbviz.ui.runtime.session import Session
from gbviz.ui.widgets import controls, model_file, suspect_rows

HELP = (
    "One HTML file that works offline and prints well: the loss to use, when to stop, the suspect "
    "rows, a player, and a script that reproduces it. It contains rows of the data."
)


def button(session: Session, page: Page) -> None:
    """Shows "Make a report", makes the report if asked, and then shows its download button."""
    place = st.empty()
    make = partial(place.button, "Make a report", icon=":material/description:", width="stretch")
    is_preset = page.preset and getattr(session.scene, page.preset)
    key = None if is_preset else _key(session)
    if is_preset:
        make(disabled=True, help="A report is about the sidebar's data. Turn the preset off first.")
    elif key is None:  # the page itself says what is wrong with the data
        make(disabled=True)
    elif session.cache.get(key) is None:
        make(help=HELP, on_click=_ask, args=(session,))
        if session.wanted_report == key:
            try:
                _make(session, key)
            except Exception:
                session.wanted_report = None
                raise
    session.wanted_report = None  # not before, so that it outlasts a run that is cut short
    if packed := session.cache.get(key):
        session.follows_sliders = True
        name = f"{wording.file_stem(results.whole_data(session).name)}-report.html"
        look: dict[str, Any] = {"type": "primary", "width": "stretch", **controls.DOWNLOAD}
        html = partial(zlib.decompress, packed)
        place.download_button("Download the report", html, name, "text/html", help=HELP, **look)


def with_saved_model(session: Session, verdict: Verdict) -> Verdict:
    """With a first note on the errors of an uploaded model, if there is one that can be read."""
    if (file := model_file.current(session)) is None:
        return verdict
    try:
        replay = model_file.shown_replay(session)
    except InputError:  # which the model's own box shows
        return verdict
    key = "model's errors", model_file.key_of(session, replay), suspect_rows.verdict_key(session)
    note = session.cache.remember(key, lambda: saved_model_note(file.name, replay, verdict))
    return replace(verdict, notes=(note, *verdict.notes))


def _key(session: Session) -> Hashable:
    """What tells this report from any other, or None if the data cannot be used."""
    scene, model = session.scene, model_file.current(session)
    saved_model = model and (model.digest, session.file.answers)
    file = repr(scene.reading), scene.missing, scene.drop, saved_model
    with suppress(InputError):
        return "report", suspect_rows.verdict_key(session), scene.corruption, file
    return None


def _ask(session: Session) -> None:
    """For the settings of now, which may be newer than the button."""
    session.wanted_report = _key(session)


def _make(session: Session, key: Hashable) -> None:
    """Builds the report on the current data as a background job, which caches it under `key`."""
    from gbviz.export.report import Subject

    scene = session.scene
    verdict = with_saved_model(session, suspect_rows.as_ticked(session, results.verdict(session)))
    split, max_rounds = results.split(session), host_limits().verdict_rounds
    if scene.data == UPLOAD:
        own = session.file
        file = own.content, own.table(scene), own.reading(scene), own.selection(scene)
        subject = Subject.of_file(*file, scene.settings(), split, max_rounds, scene.corruption)
    else:
        subject = Subject.of_built_in(scene, split, max_rounds)
    work.run(session, "Making the report", key, partial(tasks.packed_report, subject, verdict))
