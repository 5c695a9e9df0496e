"""A saved model, given beside its table."""

import base64

import numpy as np
import pytest
import xgboost
from scipy import sparse

import gbviz
from gbviz.data import builtin
from gbviz.data.cells import FileCells
from gbviz.studies.rounds.watching import watch_table
from tests.ui.driver import charts, go_to, open_app, texts

DATA = builtin.load("friedman", rows=70)
X, Y = DATA.features.iloc[:, :3].round(2), DATA.target.round(2)


def with_table():
    app = open_app("data", rate=0.7, depth=1)
    app.file_uploader[0].upload("mine.csv", X.assign(y=Y).to_csv(index=False).encode()).run()
    return go_to(app, "data")


def with_model(content):
    app = with_table()
    app.file_uploader[1].upload("model.json", content).run()
    return go_to(app, "data")


def test_rounds_shows_it_as_it_is_until_it_is_removed():
    model = xgboost.XGBRegressor(n_estimators=7, max_depth=2).fit(X, Y)
    app = go_to(with_model(bytes(model.get_booster().save_raw("json"))), "rounds")
    chart = charts(app)[0]
    assert chart["title"] == "model.json on mine.csv: squared error"
    assert len(chart["playback"]["findings"]) == 8
    errors = np.frombuffer(base64.b64decode(chart["tables"]["errors"]["mae"]["f8"]))
    assert errors[-1] == pytest.approx(np.abs(model.predict(X) - Y).mean(), rel=1e-4)
    assert "Loss" not in [each.label for each in app.selectbox]
    for view in ("inside", "effects", "sheet"):
        app.segmented_control[0].set_value(view).run()
        assert "model.json" in charts(app)[0]["title"]
        assert not app.error
    assert "7 rounds" in charts(go_to(app, "losses"))[0]["caption"]
    next(each for each in app.sidebar.button if each.label.startswith("Remove")).click().run()
    assert "gbviz, squared error" in charts(app)[0]["caption"]


@pytest.mark.parametrize(
    ("content", "reason"),
    [(b'{"learner": 1}', "damaged"), (b"\x80\x04K\x01.", "pickle"), (b"hello", "no model")],
)
def test_a_file_that_is_no_model_gets_the_reason_and_the_table_stays(content, reason):
    app = with_model(content)
    assert reason in texts(app.error)
    assert "mine.csv" in charts(app)[0]["title"]


def test_a_public_host_takes_none(monkeypatch):
    monkeypatch.setenv("GBVIZ_PUBLIC", "1")
    assert len(with_table().file_uploader) == 1


def test_a_classifier_is_shown_on_a_target_with_several_spellings():
    model = xgboost.XGBClassifier(n_estimators=2).fit(X, Y > 14)
    labels = np.where(Y > 14, "sold", np.resize(["kept", "kept", "KEPT "], len(Y)))
    data = X.assign(y=labels).to_csv(index=False).encode()
    cells = FileCells(data, gbviz.read_table(data))
    replay, _ = watch_table(bytes(model.get_booster().save_raw("json")), cells, "y")
    assert np.allclose(replay.predictions(2), model.predict_proba(X), atol=1e-6)
    assert replay.dataset.classes == ("kept", "sold")


def test_a_refused_model_is_shown_once_its_question_is_answered():
    dirty = X.mask(X < 0.4)
    model = xgboost.XGBRegressor(n_estimators=9).fit(sparse.csr_matrix(dirty.fillna(0)), Y)
    app = open_app("data", rate=0.7, depth=1)
    content = dirty.fillna(0).assign(y=Y).to_csv(index=False).encode()
    go_to(app.file_uploader[0].upload("mine.csv", content).run(), "data")
    app.file_uploader[1].upload("model.json", bytes(model.get_booster().save_raw("json"))).run()
    assert "Set Missing in training to 0" in texts(go_to(app, "data").error)
    next(box for box in app.number_input if box.label == "Missing in training").set_value(0).run()
    errors = charts(go_to(app, "rounds"))[0]["tables"]["errors"]
    errors = np.frombuffer(base64.b64decode(errors["mae"]["f8"]))
    assert errors[-1] == pytest.approx(np.abs(model.predict(dirty.to_numpy()) - Y).mean(), rel=1e-4)
