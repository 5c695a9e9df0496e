from tests.ui.driver import charts, open_app, texts


def test_the_outliers_page_caps_one_way_flips_and_offers_nothing_of_regression():
    chosen = {"kind": "flip_one_way", "metric": "auc", "detail": "delta", "classic": 1, "stock": 1}
    app = open_app("outliers", data="blobs", rounds=2, repeats=1, engines="gbviz", **chosen)
    curves, targets = charts(app)
    assert "AUC" in curves["title"]
    assert list(targets["tables"]) == ["histograms"]
    assert "45" in texts(app.caption)
    assert [toggle.key for toggle in app.toggle] == ["observed"]


def test_bagging_draws_two_maps_with_flipped_labels():
    app = open_app("bagging", data="moons", rounds=2, bad=45, kind="flip_one_way", move="0:1")
    (chart,) = charts(app)
    assert sum(trace["type"] == "heatmap" for trace in chart["traces"]) == 2
    assert "bias²" in chart["playback"]["findings"][-1]
