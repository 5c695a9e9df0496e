"""What the app makes of a slider's reports. tests/browser works the slider itself."""

import json

import pytest

from tests.ui.driver import charts, open_app, slide, slider, slider_text


def caption(app):
    return charts(app)[0]["caption"]


def test_a_slider_may_go_back_to_a_links_value_between_its_steps():
    app = open_app(rate=0.123)
    assert slider_text(app, "rate") == "0.123"
    slide(app, "rate", 0.5)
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


@pytest.mark.parametrize("page", ["outliers", "bagging"])
def test_a_drag_gets_a_rough_chart_and_its_end_the_finished_one(page):
    link = {"seed": 87, "rounds": 10, "upto": 15, "repeats": 2}
    app = open_app(page, **link)
    rough = charts(slide(app, "rate", 0.5, passing=True))[0]
    assert rough["is_rough"]
    assert "learning rate 0.5," in rough["caption"]
    assert "Unfinished" in rough["pictures"][0]["layout"]["annotations"][-1]["text"]
    finished = charts(slide(app, "rate", 0.5))[0]
    assert not finished["is_rough"]
    assert [each["name"] for each in rough["traces"] if each["showlegend"]] == [
        each["name"] for each in finished["traces"] if each["showlegend"]
    ]
