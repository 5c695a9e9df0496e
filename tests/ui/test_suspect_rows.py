import numpy as np
import xgboost

from gbviz.data import builtin
from gbviz.studies.wording import number
from gbviz.ui import tasks
from tests.studies.sentences import numbers_in
from tests.ui.driver import charts, open_app, texts, widget
from tests.ui.test_model_file import X, Y, with_model
from tests.ui.test_report_button import button


def test_a_cause_is_said_once_and_a_chosen_suspect_is_explained():
    data = builtin.load("friedman", rows=140)
    frame = data.features.iloc[:, :5].assign(price=data.target + 50).round(2)
    frame.loc[40:59, "price"] *= 1000
    frame.loc[100, "price"] *= 3
    app = open_app("data", rate=0.7, depth=1)
    app.file_uploader[0].upload("mine.csv", frame.to_csv(index=False).encode()).run()
    assert numbers_in(texts(app.warning))[-3:] == [42, 61, 1000]
    listing = app.dataframe[-1].value
    lines = listing["Line"]
    assert set(lines[listing["Leave out"]]) >= set(range(42, 62))
    assert (listing["Score"] > 4).all()
    count = listing["Leave out"].sum()
    assert f"Leave out the {count} rows" in texts(app.markdown)
    assert f"the {count} ticked rows" in texts(app.markdown)
    assert charts(app)[-1]["finding"].startswith(f"Line {lines.iloc[0]} has price")

    widget(app.selectbox, "why").set_value(100).run()
    assert charts(app)[-1]["finding"].startswith(f"Line 102 has price {frame['price'][100]:g}.")
    assert app.session_state.session.chosen["why"] == 100


def test_a_changed_tick_reaches_the_headline_the_code_and_the_report(monkeypatch, in_process):
    reported = []

    def report(subject, verdict):
        reported.append(verdict)
        yield 1.0
        return b"a report"

    monkeypatch.setattr(tasks, "packed_report", report)
    app = open_app("data", data="sine", rows=120, bad=5, size=20, rate=0.7, depth=1)
    first, *others = app.dataframe[-1].value.query("`Leave out`")["Row"]
    button(app).click().run()
    app.session_state.session.choose(keep=(first,))
    button(app.run()).click().run()

    verdict = reported[1]
    assert np.flatnonzero(verdict.left_out).tolist() == sorted(others)
    assert numbers_in(verdict.verdict.splitlines()[1])[0] == len(others)
    assert all(line in texts(app.markdown) for line in verdict.verdict.splitlines())
    assert str(sorted(others)) in app.code[0].value


def test_an_uploaded_models_own_error_stands_beside_the_verdict():
    model = xgboost.XGBRegressor(n_estimators=7, max_depth=2).fit(X, Y)
    app = with_model(bytes(model.get_booster().save_raw("json")))
    error = number(np.abs(model.predict(X) - Y).mean())
    assert f"model.json is {error}." in texts(app.info)
