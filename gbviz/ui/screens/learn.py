"""Learn: how does boosting work, from zero? The browser tells the story, and asks for chapters."""

from importlib.resources import files

import streamlit as st

from gbviz import story
from gbviz.story import build

KEY = "story"
# The story fills the window, and stays as it is while the next chapter is being computed.
MAIN_AREA = """<style>
.st-key-story { opacity: 1 !important; }
[data-testid="stStatusWidget"] { display: none; }
[data-testid="stMainBlockContainer"] { padding: 3.75rem clamp(14px, 3.5vw, 48px) 0; }
</style>"""


def show() -> None:
    outline = build.outline()
    # The browser names the chapters that it still lacks. Each is computed once for all visitors.
    wanted = st.session_state.get(KEY, {}).get("wanted") or []
    chapter = st.cache_resource(show_spinner=False)(build.chapter)  # locks, for a crowd at once
    steps = {at: chapter(at) for at in range(len(outline["chapters"])) if at in wanted}
    host = (files("gbviz.ui") / "static/learn.js").read_text(encoding="utf-8")
    page = st.components.v2.component(
        "gbviz_story", html="<section></section>", css=story.style(), js=story.script() + host
    )
    st.html(MAIN_AREA)
    page(key=KEY, data=outline | {"steps": steps}, on_wanted_change=lambda: None)


if __name__ == "__main__":
    show()
