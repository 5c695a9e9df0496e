import pytest

from tests.ui.driver import charts, open_app, texts, widget


def listed(app):
    """The losses in the chart's legend, which must be those of its download."""
    (chart,) = charts(app)
    lines = {t["name"] for t in chart["traces"] if t.get("line", {}).get("width") == 2.5}
    saved = {loss for table in chart["tables"].values() for loss in table.get("loss", ())}
    assert len(saved) == len(lines)
    return saved


@pytest.mark.parametrize(
    ("link", "losses"),
    [
        ({"data": "counts"}, {"squared_error", "huber", "poisson"}),
        ({"data": "moons", "curves": "tukey"}, {"log_loss", "robust_log_loss"}),
        ({"loss": "formula", "formula": "r**2"}, {"squared_error", "huber", "r**2"}),
    ],
)
def test_it_opens_on_the_usual_loss_a_robust_one_and_the_models_own(link, losses):
    assert listed(open_app("losses", rounds=2, **link)) == losses


def test_the_visitor_chooses_the_losses():
    app = open_app("losses", data="sine", rounds=2)
    assert listed(app) == {"squared_error", "huber"}
    widget(app.multiselect, "curves").set_value(["tukey", "gamma"]).run()
    assert listed(app) == {"tukey"}
    assert "gamma" in texts(app.warning)  # some labels are negative
    assert len(app.latex) == 1
    widget(app.multiselect, "curves").set_value([]).run()
    assert app.info
    assert not charts(app)
