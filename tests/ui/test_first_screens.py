"""What a page opens on, the challenges, and the empty canvas."""

import pytest

from gbviz.ui.pages import PAGES
from tests.ui.driver import charts, go_to, open_app, send, slide, texts, widget

QUICK = {"rounds": 2, "repeats": 1, "upto": 2}


def chosen(app):
    return app.session_state.session.chosen


def press(app, label):
    return next(button for button in app.button if button.label == label).click().run()


def test_each_page_opens_on_its_example_until_data_is_chosen():
    app = open_app()
    slide(app, "rounds", 2)
    assert go_to(app, "losses").query_params == {"rounds": "2", "data": "ramp", "bad": "5"}
    slide(app, "delta", 0.5)
    assert go_to(app, "rounds").query_params == {"rounds": "2"}
    assert go_to(app, "losses").query_params["delta"] == "0.5"
    widget(app.selectbox, "data").set_value("fan").run()
    assert go_to(app, "rounds").query_params == {"rounds": "2", "data": "fan"}


def test_a_link_with_settings_and_no_data_is_of_five_steps():
    app = open_app("losses", rounds=2)
    assert "Five steps" in charts(app)[0]["caption"]
    slide(app, "rounds", 50)  # its default, which leaves the link no setting to tell by
    assert app.query_params == {"data": "steps"}


def test_rounds_leaves_a_lesson_that_opens_another_page_out_of_its_link():
    app = go_to(open_app(lesson="bagging", rounds=2, rows=20), "rounds")
    assert app.query_params == {"data": "sine", "trees": "1", "rounds": "2", "rows": "20"}


def test_choices_about_a_data_set_come_back_with_it():
    app = open_app(data="tips", aim="mean", keep=3, rounds=2)
    assert "keep" not in widget(app.selectbox, "data").set_value("sine").run().query_params
    widget(app.selectbox, "data").set_value("tips").run()
    assert app.query_params == {"data": "tips", "aim": "mean", "keep": "3", "rounds": "2"}


def test_losses_keeps_its_controls_where_the_fit_is_refused():
    app = open_app("losses", data="counts", kind="code", bad=10)
    assert "Poisson" in texts(app.error)
    assert widget(app.multiselect, "curves").value == ["squared_error", "huber", "poisson"]


def test_a_challenge_is_checked_as_its_controls_move():
    app = press(open_app(rate=0.7, loss="huber"), "Try a challenge")
    assert app.query_params == {"challenge": "ten_rounds"}
    assert widget(app.selectbox, "loss").disabled
    assert "Not yet" in texts(app.markdown)
    assert "Solved" in texts(slide(slide(app, "rate", 0.5), "depth", 2, passing=True).markdown)
    slide(app, "depth", 2)
    assert chosen(press(app, "Next")) == {"challenge": "overfit"}
    assert chosen(press(app, "Leave")) == {}
    assert "Solved" not in texts(open_app(challenge="ten_rounds", rounds=500, depth=3).markdown)


def test_an_edit_goes_to_the_last_round_and_undo_stays_there():
    app = send(open_app(lesson="steps"), "chart-round", edit={"row": 24, "y": 90, "gesture": 1})
    assert app.query_params["round"] == "last"
    assert press(app, "Undo").query_params == {"lesson": "steps", "round": "last"}


def test_the_canvas_takes_clicks_and_pasted_points_and_fits_them_all():
    app = send(open_app(data="blank"), "chart-round", edit={"x": 1, "y": 2, "gesture": 1})
    assert chosen(app)["add"] == ((1, 2),)
    app.text_area[0].set_value("year;calls\n1;0,5\n2;1,5\n3;9")
    assert press(app, "Use these points").query_params["add"] == "1:0.5,2:1.5,3:9"
    assert "3 training rows and none held out" in charts(app)[0]["caption"]
    app.text_area[0].set_value("1 2 3\n4 5 6")
    assert "two columns" in texts(press(app, "Use these points").error)
    assert press(app, "Undo").query_params["add"] == "1:2"


def test_the_canvas_keeps_its_points_through_a_new_seed_and_a_challenge():
    app = open_app(data="blank", add="1:2,3:4")
    widget(app.number_input, "seed").set_value(5).run()
    press(press(app, "Try a challenge"), "Leave")
    assert widget(app.selectbox, "data").set_value("blank").run().query_params["add"] == "1:2,3:4"


@pytest.mark.parametrize("count", [0, 1, 20])
def test_every_page_takes_a_canvas_or_says_what_it_lacks(count):
    points = ",".join(f"{x}:{x % 7}" for x in range(count))
    visits = [("rounds", view) for view in ("inside", "effects", "sheet")]
    for page, view in visits + [(page, "fit") for page in PAGES if count < 20 or page != "data"]:
        app = open_app(page, data="blank", add=points, view=view, vs_loss="tukey", **QUICK)
        assert not app.exception
        assert charts(app) or "on Rounds" in texts(app.error), (page, view, texts(app.error))


def test_a_score_on_a_handful_of_rows_says_so():
    (chart,) = charts(open_app(data="blank", add="1:1," * 23 + "2:2", holdout=1))
    assert "only 7 rows" in chart["playback"]["findings"][0]
    assert "only 7 rows" in chart["scores"][0]
