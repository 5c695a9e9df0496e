"""Learn: how does boosting work, from zero? The browser tells the story, and asks for chapters."""

from importlib.resources import files

import streamlit as st

from gbviz import story
from gbviz.story import build
from gbviz.ui.runtime.session import Session

KEY = "story"
MAIN_AREA = """<style>
[data-testid="stMainBlockContainer"] { padding: 3.75rem clamp(14px, 3.5vw, 48px) 0; }
</style>"""


def show() -> None:
    outline = build.outline()
    # The browser names the chapters that it still lacks. Each is computed once for all visitors.
    wanted = (Session.widget_value(KEY) or {}).get("wanted") or []
    steps = {at: build.chapter(at) for at in range(len(outline["chapters"])) if at in wanted}
    host = (files("gbviz.ui") / "static/learn.js").read_text(encoding="utf-8")
    page = st.components.v2.component(
        "gbviz_story", html="<div></div>", css=story.style(), js=story.script() + host
    )
    st.html(MAIN_AREA)
    page(key=KEY, data=outline | {"steps": steps}, on_wanted_change=lambda: None)


if __name__ == "__main__":
    show()
