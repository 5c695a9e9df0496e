"""What stands above a page: notices about the link, and the lesson."""

from itertools import pairwise

import streamlit as st

from gbviz.scenes.lessons import LESSONS
from gbviz.ui.runtime.session import Session
from gbviz.ui.widgets.controls import text


def show(session: Session, page: str) -> None:
    # Always in the same place, so that the chart below it is never mounted afresh.
    with st.container():
        for notice in session.notices:
            st.warning(text(notice), icon=":material/link_off:")
        name = session.scene.lesson
        if name is None:
            return
        lesson = LESSONS[name]
        if session.opened_lesson != (name, session.restarts):
            session.opened_lesson = name, session.restarts
            # A link to another page was copied there on purpose. A click on a lesson was not.
            if lesson.page != page and (session.restarts or page == "rounds"):
                st.switch_page(session.pages[lesson.page])
        if lesson.page == page:
            row = st.container(
                horizontal=True, wrap=False, vertical_alignment="center", key="lesson"
            )
            row.markdown(f"**{lesson.title}.** {lesson.text} {lesson.prompt}", width="stretch")
            if after := dict(pairwise(LESSONS)).get(name):
                help = f"Next lesson: {LESSONS[after].title}"
                row.button(
                    "Next", type="tertiary", help=help, on_click=session.start_over, args=(after,)
                )
            icon, help = ":material/close:", "End the lesson"
            row.button("", icon=icon, type="tertiary", help=help, on_click=session.end_lesson)
