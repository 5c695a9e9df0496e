"""tests/browser/test_story.py works the page itself."""

import json

from gbviz.models import fitting
from gbviz.story import build
from tests.ui.driver import open_app


def sent_chapters(app, *wanted):
    app.session_state["story"] = {"wanted": list(wanted)}
    (component,) = app.run().get("bidi_component")
    return json.loads(component.proto.json)["steps"]


def test_only_the_wanted_chapters_are_sent_and_a_second_visitor_computes_nothing(monkeypatch):
    app = open_app("learn")
    assert not app.sidebar.children
    first = sent_chapters(app, 0, 3, 99, "x")
    assert list(first) == ["0", "3"]
    monkeypatch.delattr(fitting, "fit")
    monkeypatch.delattr(build, "figure_of")
    assert sent_chapters(open_app("learn"), 0, 3) == first
