"""What the app makes of a slider's reports. tests/browser works the slider itself."""

import json

from gbviz.ui import controls, shell
from tests.ui.driver import charts, open_app, slide, slider, slider_text


def caption(app):
    return charts(app)[0]["caption"]


def test_a_drag_that_rests_gets_its_sidebar_and_link_and_may_go_back(monkeypatch):
    monkeypatch.setattr(shell, "REST_SECONDS", 0)
    app = open_app(rate=0.123)
    assert slider_text(app, "rate") == "0.123"
    slide(app, "rate", 0.5, passing=True)
    assert "learning rate 0.5," in caption(app)
    assert "0.5" in app.query_params["rate"]
    slide(app, "rate", 0.123)  # back where it began, which the app no longer offers
    assert "learning rate 0.123," in caption(app)


def test_a_report_from_before_a_reset_or_out_of_bounds_changes_nothing():
    app = open_app(depth=4)
    edition = json.loads(slider(app, "depth").json)["edition"]
    next(each for each in app.button if each.label == "Reset all settings").click().run()
    assert slider_text(slide(app, "depth", 5, edition=edition), "depth") == "1"
    assert slider_text(slide(app, "depth", 5000), "depth") == "1"
    assert not app.error


def test_a_report_whose_callback_was_cut_short_still_counts(monkeypatch):
    app, take = open_app(), controls.take

    def cut_short(*_):
        monkeypatch.setattr(controls, "take", take)
        controls.st.rerun()

    monkeypatch.setattr(controls, "take", cut_short)
    assert "depth 2," in caption(slide(app, "depth", 2))
