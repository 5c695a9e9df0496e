"""A page with all that stands around it, and how much of that a change runs again.

A whole run draws the sidebar, the page's toolbar and its charts. Where sliders are followed, the
charts are a fragment, which the sliders run by itself.
"""

import gc
import logging
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from importlib import import_module
from typing import Any

import numpy as np
import streamlit as st

from gbviz.errors import InputError
from gbviz.models.fitting import fit
from gbviz.models.settings import Settings
from gbviz.scenes.scene import FORMULA
from gbviz.ui.pages import PAGES
from gbviz.ui.runtime import turns
from gbviz.ui.runtime.jobs import QUEUE
from gbviz.ui.runtime.session import Session
from gbviz.ui.runtime.workers import RetryError
from gbviz.ui.widgets import assets, controls, report, sidebar, table_form, upload_box

UNEXPECTED = "Something went wrong with these settings. The server's log has the details."
SENDING_SECONDS = 0.008  # Streamlit sends what it has every 5 ms
# Outside the charts' fragment, nothing shows these choices but their own sliders.
ONLY_IN_CHARTS = frozenset({
    "rate", "depth", "rounds", "delta", "q", "power", "leaf", "l2", "gain", "subsample", "bad",
    "size", "upto", "repeats", "bag_depth", "round", "trees", "row", "count", "detail", "zoom",
    "hide", "present",
})  # fmt: skip

Draw = Callable[[Session], object]


def warm_up() -> None:
    """Loads the compiled booster, or compiles it, while the page still says that it is starting."""
    X = np.arange(20.0)[:, None]
    fit(Settings(n_estimators=1), X, X).predict(X)
    gc.freeze()  # or every full collection would walk all that has been imported


@turns.turn()
def show(session: Session, name: str) -> None:
    """Draws a whole page: the sidebar, any notices, its charts and the report button."""
    page, screen = PAGES[name], import_module(f"gbviz.ui.screens.{name}")
    is_arriving, session.has_arrived = not session.has_arrived, True
    if name == "rounds" and session.scene.lesson == "bagging":  # a link that opens Bagging
        if is_arriving:
            st.switch_page(session.pages["bagging"])
        session.spell_out_lesson()
    controls.hear_sliders(session)
    session.open_example(page.example)
    session.in_flight, session.follows_sliders = page.in_flight, False
    session.write_link()
    _explaining_errors(session, lambda _: sidebar.show(session, page))
    with st.container():  # always there, so that the charts below are never mounted afresh
        for notice in session.notices:
            st.warning(controls.text(notice), icon=":material/link_off:")

    # Each page has a place of its own, so that the one before is gone at once.
    places = {each: st.container() if each == name else st.empty() for each in PAGES}
    with places[name]:
        if session.awaits_upload:
            _charts(session, name, _ask_for_upload)
        elif page.in_flight and _show_toolbar(session, screen):
            st.fragment(_live_charts)(session, name, screen.show, _Drawn.of(session))
        else:
            _charts(session, name, screen.show)

    had_report_to_make = session.wanted_report is not None
    with st.sidebar:
        _explaining_errors(session, lambda _: report.button(session, page))
    if had_report_to_make:
        _end_or_fill_in(session)


def _ask_for_upload(session: Session) -> None:
    """Shows the upload box and its reading options in place of a page that awaits a file."""
    upload_box.show(session)
    table_form.show(session)


def _show_toolbar(session: Session, screen: Any) -> bool:
    """Whether it could be drawn. If not, the page says what is wrong."""
    with st.container(), suppress(InputError):
        if hasattr(screen, "toolbar"):
            screen.toolbar(session)
        return True
    return False


@dataclass(frozen=True)
class _Drawn:
    """What the sidebar, the notices and the toolbar were drawn for."""

    chosen: dict[str, Any]
    outside_charts: object

    @classmethod
    def of(cls, session: Session) -> "_Drawn":
        """Records the visitor's current choices, to tell later whether the page is outdated."""
        chosen = {k: v for k, v in session.chosen.items() if k not in ONLY_IN_CHARTS}
        is_edited = bool(chosen.pop("move", None)), bool(chosen.pop("add", None))
        return cls(dict(session.chosen), (chosen, is_edited, bool(session.undo), session.notices))

    def is_outdated(self, session: Session) -> bool:
        """Whether a choice has changed that affects more of the page than its charts."""
        now = self.of(session)
        return now != self if session.follows_sliders else now.outside_charts != self.outside_charts


@turns.turn()
def _live_charts(session: Session, name: str, draw: Draw, drawn: _Drawn) -> None:
    """Redraws only the charts as a slider moves, and then the whole page if it is outdated."""
    controls.hear_sliders(session)
    if not session.is_dragging:
        if drawn.is_outdated(session):
            st.rerun()
        session.write_link()
    _charts(session, name, draw)
    if session.is_dragging:  # the next run may start at once, and would discard what is unsent
        turns.give_way()
        time.sleep(SENDING_SECONDS)


def _charts(session: Session, name: str, draw: Draw) -> None:
    """Draws a page's main content, updates the link, and tells the browser that it is done."""
    session.wait_for_more = None
    controls.relay()
    _explaining_errors(session, draw)
    if not session.is_dragging:
        session.write_link()  # again, since a page may have settled a choice
    # Last, since it lets a slider send its next value.
    answer = {"heard": session.heard, "place": f"{name} {session.restarts}"}
    scene = session.scene
    answer["has_formula"] = FORMULA in (scene.loss, scene.rival.get("loss"), *scene.losses)
    assets.component("answer")(key="answer", data=answer)
    if session.wanted_report is None:  # a visitor has one job at a time, and a report goes first
        _end_or_fill_in(session)


def _end_or_fill_in(session: Session) -> None:
    """Has the browser ask for another run, if the page has more to draw by then.

    Only such a run waits, since what a change leaves over stays on the page until its run ends.
    """

    def paced() -> None:
        session.is_paced = True

    is_paced, session.is_paced = session.is_paced, False
    if session.wait_for_more is None:
        QUEUE.leave(session.id)
        return
    if is_paced:
        with suppress(RetryError):  # the next run says so
            session.wait_for_more()
    session.paces += 1
    assets.component("pacer")(key="pacer", data=session.paces, on_seen_change=paced)


def _explaining_errors(session: Session, draw: Draw) -> None:
    """Calls `draw`, and shows any exception as a message on the page instead of a traceback."""
    try:
        draw(session)
    except InputError as error:
        controls.refuse(error)
        if isinstance(error, RetryError):
            st.button("Try again")
    except Exception:
        logging.getLogger("gbviz").exception("A page failed")
        st.error(UNEXPECTED)
