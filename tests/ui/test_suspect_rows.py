from gbviz.data import builtin
from tests.ui.driver import charts, open_app, texts, widget


def test_a_cause_is_said_once_and_a_chosen_suspect_is_explained():
    data = builtin.load("friedman", rows=140)
    frame = data.features.iloc[:, :5].assign(price=data.target + 50).round(2)
    frame.loc[40:59, "price"] *= 1000
    frame.loc[100, "price"] *= 3
    app = open_app("data", rate=0.7, depth=1)
    app.file_uploader[0].upload("mine.csv", frame.to_csv(index=False).encode()).run()
    assert "suspects lie in lines 42 to 61, and are about 1,000 times" in texts(app.warning)
    lines = app.dataframe[-1].value["Line"]
    assert lines.between(42, 61).sum() == 3
    assert "17 more suspects" in texts(app.caption)
    assert charts(app)[-1]["finding"].startswith(f"Line {lines.iloc[0]} has price")

    widget(app.selectbox, "why").set_value(100).run()
    assert charts(app)[-1]["finding"].startswith(f"Line 102 has price {frame['price'][100]:g}.")
    assert app.session_state.chosen["why"] == 100
