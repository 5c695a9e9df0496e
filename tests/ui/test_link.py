import re
from dataclasses import fields

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gbviz.scenes import link
from gbviz.scenes.limits import PUBLIC
from gbviz.scenes.scene import RIVAL_PREFIX, Scene
from tests.serving import ROOT
from tests.ui.driver import charts, open_app, texts

NAMES = list(link.PARSERS)


def test_every_setting_has_a_documented_parameter():
    settings = {field.name.removesuffix("_") for field in fields(Scene)} - {"rival", "classes"}
    assert {name for name in NAMES if not name.startswith(RIVAL_PREFIX)} == settings
    assert settings <= set(re.findall(r"`(\w+)`", (ROOT / "docs/links.md").read_text("utf-8")))


def test_choices_survive_the_trip():
    chosen = {
        "delta": 1e-07,
        "rate": 0.123456789,
        "move": ((3, -2.5), (9, 1e20)),
        "add": ((0.5, 1.0), (0.5, 1.0)),
        "formula": "max(2*r, -r)",
        "losses": (),
        "dayfirst": False,
        "vs_bins": 0,
        "vs_loss": None,
    }
    assert link.read(link.write(chosen)) == (chosen, [])


@given(st.sampled_from(NAMES), st.text("0123456789.,:-e nafir²", max_size=8) | st.text())
def test_any_text_gives_a_value_or_a_notice(name, text):
    chosen, notices = link.read({name: text})
    assert len(chosen) + len(notices) == 1
    assert link.read(link.write(chosen)) == (chosen, [])
    assert Scene.of(chosen).settings().n_estimators >= 1


def test_a_bad_value_falls_back_with_a_notice():
    app = open_app(rate="nan", depth=2, data="[a](b)", utm_source="mail")
    notices = texts(app.warning)
    assert "rate=nan" in notices
    assert "0.001 to 1" in notices
    assert "[a](b)" not in app.warning[1].value
    assert "learning rate 1, depth 2" in charts(app)[0]["caption"]


@pytest.mark.parametrize("name", ["rows", "rounds", "vs_rounds", "depth", "repeats"])
def test_the_public_limits_hold_for_links(name, monkeypatch):
    most = getattr(PUBLIC, {"rows": "generated_rows"}.get(name, name.removeprefix(RIVAL_PREFIX)))
    assert not link.read({name: str(most + 1)})[1]
    monkeypatch.setenv("GBVIZ_PUBLIC", "1")
    app = open_app(**{name: most + 1})
    assert f"to {most}" in texts(app.warning)
    assert not app.session_state.session.chosen


def test_the_public_limits_refuse_a_large_sweep(monkeypatch):
    monkeypatch.setenv("GBVIZ_PUBLIC", "1")
    app = open_app(
        "outliers", losses="huber,tukey,quantile,squared_error", engines="gbviz,xgboost", repeats=5
    )
    assert "the limit here is 300" in texts(app.error)
