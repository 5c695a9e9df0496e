import numpy as np
import xgboost

from gbviz.data import builtin
from gbviz.studies.wording import number
from tests.ui.driver import charts, open_app, texts, widget
from tests.ui.test_model_file import X, Y, with_model


def test_a_cause_is_said_once_and_a_chosen_suspect_is_explained():
    data = builtin.load("friedman", rows=140)
    frame = data.features.iloc[:, :5].assign(price=data.target + 50).round(2)
    frame.loc[40:59, "price"] *= 1000
    frame.loc[100, "price"] *= 3
    app = open_app("data", rate=0.7, depth=1)
    app.file_uploader[0].upload("mine.csv", frame.to_csv(index=False).encode()).run()
    assert "suspects lie in lines 42 to 61, and are about 1,000 times" in texts(app.warning)
    listing = app.dataframe[-1].value
    lines = listing["Line"]
    assert set(lines[listing["Leave out"]]) >= set(range(42, 62))
    assert (listing["Score"] > 4).all()
    count = listing["Leave out"].sum()
    assert f"Leave out the {count} rows" in texts(app.markdown)
    assert f"Without the {count} ticked rows the model" in texts(app.markdown)
    assert charts(app)[-1]["finding"].startswith(f"Line {lines.iloc[0]} has price")

    widget(app.selectbox, "why").set_value(100).run()
    assert charts(app)[-1]["finding"].startswith(f"Line 102 has price {frame['price'][100]:g}.")
    assert app.session_state.session.chosen["why"] == 100


def test_a_changed_tick_gets_its_own_preview_download_and_code():
    choices = {"data": "sine", "rows": 120, "bad": 5, "size": 20, "rate": 0.7, "depth": 1}
    app = open_app("data", **choices)
    ticked = app.dataframe[-1].value.query("`Leave out`")["Row"]
    assert "find_suspects" in texts(app.code)
    app = open_app("data", keep=ticked.iloc[0], **choices)
    assert f"Without the {len(ticked) - 1} ticked rows the model" in texts(app.markdown)
    assert "find_suspects" not in texts(app.code)


def test_an_uploaded_models_own_error_stands_beside_the_verdict():
    model = xgboost.XGBRegressor(n_estimators=7, max_depth=2).fit(X, Y)
    app = with_model(bytes(model.get_booster().save_raw("json")))
    error = number(np.abs(model.predict(X) - Y).mean())
    assert f"the MAE of your model model.json is {error}." in texts(app.info)
