"""What stands above a page: notices about the link."""

import streamlit as st

from gbviz.ui import state
from gbviz.ui.controls import text


def show(page: str) -> None:
    # Always in the same place, so that the chart below it is never mounted afresh.
    with st.container():
        for notice in st.session_state.notices:
            st.warning(text(notice), icon=":material/link_off:")
    # `/?lesson=bagging` is a released link to another page.
    is_arriving = not st.session_state.get("has arrived")
    st.session_state["has arrived"] = True
    if is_arriving and page == "rounds" and state.scene().lesson == "bagging":
        st.switch_page(st.session_state.pages["bagging"])
