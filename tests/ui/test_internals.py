"""Streamlit's private names. tests/browser shows that a closed tab drops its session."""

import re
from importlib.metadata import version

import pytest
from packaging.requirements import Requirement
from streamlit.runtime.scriptrunner import RerunData
from streamlit.testing.v1 import AppTest

from tests.serving import ROOT


def modules_with(pattern):
    files = (ROOT / "gbviz").rglob("*.py")
    return {path.name for path in files if re.search(pattern, path.read_text("utf-8"))}


def test_one_module_uses_them_and_one_the_session_state():
    assert modules_with(r"streamlit\.(runtime|config)|from streamlit import") == {"internals.py"}
    assert modules_with(r"st\.session_state") == {"session.py"}


def test_the_version_is_bounded_from_above():
    lines = (ROOT / "requirements.txt").read_text().splitlines()
    allowed = Requirement(next(line for line in lines if line.startswith("streamlit"))).specifier
    assert version("streamlit") in allowed
    assert "1.999" not in allowed


def test_nobody_can_connect_to_an_app_under_test():
    def page():
        import streamlit as st

        from gbviz.ui.runtime import internals

        st.text(internals.is_served())

    assert AppTest.from_function(page).run().text[0].value == "False"


@pytest.mark.parametrize("request_made", [None, RerunData(fragment_id="charts")])
def test_a_wait_ends_for_a_fragments_request_and_not_otherwise(request_made):
    def page(request_made):
        import streamlit as st
        from streamlit.runtime.scriptrunner import get_script_run_ctx

        from gbviz.ui.runtime import internals

        st.session_state.runs = st.session_state.get("runs", 0) + 1
        if request_made and st.session_state.runs == 1:
            get_script_run_ctx().script_requests.request_rerun(request_made)
        internals.yield_to_newer_request()
        st.session_state.setdefault("first_to_end", st.session_state.runs)

    app = AppTest.from_function(page, args=(request_made,)).run()
    assert app.session_state.first_to_end == (2 if request_made else 1)
