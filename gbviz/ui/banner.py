"""What stands above a page: notices about the link, and the lesson."""

from itertools import pairwise

import streamlit as st

from gbviz.scenes.lessons import LESSONS
from gbviz.ui import state
from gbviz.ui.controls import text


def show(page: str) -> None:
    # Always in the same place, so that the chart below it is never mounted afresh.
    with st.container():
        for notice in st.session_state.notices:
            st.warning(text(notice), icon=":material/link_off:")
        name = state.scene().lesson
        if name is None:
            return
        lesson = LESSONS[name]
        if st.session_state.get("lesson opened") != (name, st.session_state.jumps):
            st.session_state["lesson opened"] = name, st.session_state.jumps
            # A link to another page was copied there on purpose. A click on a lesson was not.
            if lesson.page != page and (st.session_state.jumps or page == "rounds"):
                st.switch_page(st.session_state.pages[lesson.page])
        if lesson.page == page:
            row = st.container(
                horizontal=True, wrap=False, vertical_alignment="center", key="lesson"
            )
            row.markdown(f"**{lesson.title}.** {lesson.text} {lesson.prompt}", width="stretch")
            if after := dict(pairwise(LESSONS)).get(name):
                help = f"Next lesson: {LESSONS[after].title}"
                row.button(
                    "Next", type="tertiary", help=help, on_click=state.start_over, args=(after,)
                )
            icon, help = ":material/close:", "End the lesson"
            row.button("", icon=icon, type="tertiary", help=help, on_click=state.end_lesson)
