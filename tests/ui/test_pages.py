import random

import pandas as pd
import pytest

from gbviz.data.builtin import BUILT_IN
from gbviz.data.corruption import FLIPS, KINDS
from gbviz.figures.chart import Chart
from gbviz.models.tasks import Classification
from gbviz.scenes.lessons import LESSONS
from gbviz.scenes.scene import LOSS_CHOICES
from gbviz.studies.sweep.plan import Sweep
from gbviz.ui.pages import PAGES
from tests.ui.driver import (
    charts,
    fill_in,
    go_to,
    open_app,
    send,
    slide,
    slider_text,
    texts,
    widget,
)

CHOICES = {
    "rows": [30, 45, 120],
    "noise": [0, 0.5, 5],
    "seed": range(50),
    "bad": [0, 0, 5, 45],
    "kind": [*KINDS, *FLIPS, *FLIPS],
    "size": [0.1, 5, 1000],
    "move": ["", "3:500", "0:-1e6,7:0", "1:1,2:0,3:2"],
    "add": ["", "2.5:40", "-100:0,1e4:3", "0:0:1,1e4:-3:0,1:1:7"],
    "engine": ["gbviz", "xgboost"],
    "loss": LOSS_CHOICES,
    "formula": ["abs(r)**1.5", "log(1+(r/delta)**2)", "max(2*r,-r)"],
    "delta": ["auto", "auto", 1e-6, 1, 1e6],
    "q": [0.01, 0.5, 0.99],
    "rounds": [1, 2, 13],
    "rate": [0.001, 0.3, 1],
    "depth": [1, 3, 10],
    "leaf": [1, 5, 1000],
    "bins": [0, 2, 255],
    "subsample": [0.1, 1, 1],
    "init": ["constant", "linear"],
    "vs_loss": ["none", "none", "tukey", "formula", "robust_log_loss", "exponential"],
    "vs_rounds": ["none", "none", 5],
    "round": [0, 1, 999],
    "x": [0, 1, 5, 99],
    "label": [0, 2, 19],
    "l2": ["auto", 0, 30],
    "gain": [0, 0, 3],
    "row": [0, 17, 99_999],
    "sheet": ["0", "1-3, 50", "900"],
    "losses": ["squared_error", "tukey,formula", "quantile,huber", "exponential,log_loss"],
    "engines": ["xgboost", "gbviz,xgboost"],
    "upto": [1, 2, 2, 45],
    "repeats": [1, 1, 2],
    "metric": ["r2", "mae", "auc", "log_loss"],
    "observed": [0, 1],
    "bars": [0, 1],
    "detail": ["targets", "run", "delta"],
    "count": [0, 3, 9999],
    "bag_depth": [1, 12],
    "trees": [1, 500],
    "split": ["random", "time"],
}


@pytest.mark.parametrize("data", BUILT_IN)
def test_random_settings_draw_every_page(data):
    rng = random.Random(data)
    visits = [("rounds", view) for view in ("fit", "fit", "inside", "effects", "maps", "sheet")]
    for page, view in visits + [(page, "fit") for page in list(PAGES)[1:]]:
        parameters = {name: rng.choice(options) for name, options in CHOICES.items()}
        if BUILT_IN[data].classes:
            parameters["loss"] = rng.choice(list(Classification().losses))
        if page == "data":  # it fits many times over
            parameters |= {"depth": 2, "engine": "gbviz"}
        app = open_app(page, data=data, view=view, **parameters)
        assert not app.exception, (page, parameters)
        if "loss needs labels that are" in texts(app.error):  # so it goes on with one that suits
            assert parameters["loss"] in ("poisson", "gamma", "tweedie")
            app = open_app(page, data=data, view=view, **parameters | {"loss": "huber"})
        assert not app.error, (page, texts(app.error), parameters)
        assert "The link's" not in texts(app.warning)
        assert charts(app)


def test_labels_that_the_loss_cannot_take_get_advice_and_no_edit_makes_one():
    spoiled = open_app(data="counts", bad=20, kind="shift", rounds=2)
    assert "on purpose" in texts(spoiled.error)
    app = open_app(data="counts", rounds=2)
    next(each for each in app.number_input if each.label == "To y").set_value(-1)
    next(each for each in app.button if each.label == "Add a point").click().run()
    assert "needs labels that are 0 or more" in texts(app.toast)
    assert "add" not in app.query_params
    assert charts(app)[0]["title"] == "Counts: Poisson"


def test_a_refused_drag_does_not_break_the_data_page():
    app = open_app(data="counts", rounds=2)
    send(app, "chart-round", edit={"gesture": 7, "row": 3, "y": -2})
    assert "needs labels that are 0 or more" in texts(app.toast)
    assert not go_to(app, "data").error


def test_it_opens_on_five_steps():
    app = open_app()
    assert charts(app)[0]["title"] == "Five steps: squared error"
    assert not app.query_params


@pytest.mark.parametrize("name", LESSONS)
def test_a_lesson_is_a_link(name):
    app = open_app(lesson=name)
    assert ("bagging against boosting" in charts(app)[0]["title"]) == (name == "bagging")
    assert app.session_state.session.chosen == {"lesson": name}


def test_settings_hold_across_pages_and_a_data_set_brings_its_own_defaults():
    app = open_app()
    slide(app, "depth", 4)
    widget(app.selectbox, "data").set_value("diabetes").run()
    assert "learning rate 0.1, depth 4" in charts(go_to(app, "losses"))[0]["caption"]


def test_a_pinned_run_stays_while_the_other_changes():
    app = open_app(data="sine")
    next(button for button in app.button if button.label.startswith("Pin")).click().run()
    slide(app, "rate", 0.5)
    assert charts(app)[0]["title"].endswith("rate 0.5 against squared error, rate 0.1")


def test_compare_shows_and_edits_all_that_differs():
    app = open_app(vs_rate=0.1, vs_leaf=2, vs_bins=7)
    assert [slider_text(app, name) for name in ("vs_rate", "vs_leaf")] == ["0.1", "2"]
    assert widget(app.selectbox, "vs_bins").value == 7
    assert slide(app, "vs_leaf", 10).query_params["vs_leaf"] == "10"
    assert slider_text(slide(app, "depth", 4), "vs_depth") == "4"


def test_points_can_be_moved_added_undone_and_reset_without_a_mouse():
    app = open_app()

    def press(label):
        next(button for button in app.button if button.label == label).click().run()
        return {k: v for k, v in app.session_state.session.chosen.items() if k != "round"}

    widget(app.number_input, "edit x").set_value(12.2)
    widget(app.number_input, "edit y").set_value(80.0)
    assert press("Move the nearest point") == {"move": ((12, 80),)}
    assert press("Add a point") == {"move": ((12, 80),), "add": ((12.2, 80),)}
    assert "51 training rows, 2 of them" in charts(app)[0]["caption"]
    assert press("Reset points") == {}
    assert "add" in press("Undo")
    assert press("Undo") == {"move": ((12, 80),)}


def test_a_refused_formula_stays_in_its_box_and_the_last_good_one_in_use():
    app = open_app(loss="formula")
    widget(app.text_input, "formula").set_value("r**2 + os").run()
    assert "os" in texts(app.error)
    assert widget(app.text_input, "formula").value == "r**2 + os"
    assert charts(app)[0]["title"].endswith("log(cosh(r/delta))")
    widget(app.text_input, "formula").set_value("abs(r)").run()
    assert not app.error
    assert "sign" in app.latex[0].value


def test_finished_cells_of_a_sweep_are_not_fitted_again(monkeypatch, in_process):
    app = open_app("outliers", seed=77, upto=10, repeats=1)
    fitted, real = [], Sweep.score
    monkeypatch.setattr(
        Sweep, "score", lambda sweep, cell: fitted.append(cell) or real(sweep, cell)
    )
    slide(app, "upto", 15)
    assert [cell.count for cell in fitted] == [8, 8, 8]


def test_a_fit_that_ignores_a_group_warns_on_the_page():
    app = open_app(loss="tukey", delta=2)
    assert "ignores" in texts(app.warning)


def test_one_run_describes_this_sweep_and_says_what_it_leaves_out():
    losses = "squared_error,huber,tukey,pseudo_huber,absolute_error"
    app = open_app("outliers", detail="run", count=0, losses=losses, rounds=2, upto=1, repeats=1)
    before = charts(app)[1]["caption"]
    assert "first 4 of 5 models" in before
    fill_in(widget(app.selectbox, "kind").set_value("shift_up").run())
    assert charts(app)[1]["caption"] != before


def test_a_switch_adds_xgboosts_own_pseudo_huber_to_the_curves_alone():
    app = open_app("outliers", rounds=2, upto=1, repeats=1, detail="run")
    curves, run = charts(app)
    assert "as it comes" not in str(curves)
    fill_in(widget(app.toggle, "stock").set_value(True).run())
    assert "as it comes" in str(charts(app)[0])
    assert charts(app)[1] == run


def test_a_loss_that_cannot_take_the_outliers_leaves_the_other_curves():
    link = {"data": "counts", "rounds": 2, "upto": 2, "repeats": 1, "losses": "poisson,huber"}
    app = open_app("outliers", kind="shift", **link)
    assert "Shift one way" in texts(app.warning)
    assert "Huber" in str(charts(app)[0])
    assert "Poisson" not in str(charts(app)[0])
    fill_in(widget(app.selectbox, "kind").set_value("shift_up").run())
    assert not app.warning
    assert "Poisson" in str(charts(app)[0])


def test_the_map_of_delta_has_the_curves_gap(monkeypatch):
    drawn, to_json = {}, Chart.to_json
    monkeypatch.setattr(Chart, "to_json", lambda it: drawn.update(it.tables) or to_json(it))
    link = {"detail": "delta", "delta": 2, "losses": "squared_error,huber", "repeats": 3}
    open_app("outliers", rounds=3, upto=2, **link)
    r2 = pd.DataFrame(drawn["scores"]).query("n_outliers == 1").set_index("loss")["r2_mean"]
    cell = pd.DataFrame(drawn["gains"]).query("n_outliers == 1 and delta == 2")
    assert cell["r2_gain_mean"].item() == pytest.approx(r2["huber"] - r2["squared_error"])


def test_bagging_learns_from_a_moved_point():
    plain, moved = (open_app("bagging", rounds=3, **move) for move in ({}, {"move": "24:500"}))
    assert charts(plain)[0] != charts(moved)[0]
    assert "points that you placed" in texts(moved.caption)


def test_a_contact_sheet_says_which_rounds_it_cannot_show():
    assert "ends at round 50" in texts(open_app(view="sheet", sheet="1,70").info)
    app = open_app(view="sheet")
    widget(app.text_input, "sheet").set_value("1, two").run()
    assert "two" in texts(app.error)


def test_the_classic_preset_offers_no_report_of_other_data():
    app = open_app("outliers", classic=1)
    assert next(each for each in app.button if each.label == "Make a report").disabled


def test_classes_get_a_confusion_matrix_and_no_question_of_totals():
    app = open_app("data", data="blobs", rows=50, aim="mean", rate=1)
    assert not app.exception
    assert list(app.dataframe[0].value) == [
        "Label",
        "as dots",
        "as squares",
        "as triangles",
        "Found",
    ]
    assert not any((each.key or "").startswith("aim") for each in app.get("button_group"))
