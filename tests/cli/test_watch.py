import numpy as np
import pytest
from click.testing import CliRunner
from numpy.testing import assert_allclose
from xgboost import XGBRegressor

import gbviz
from gbviz.cli import main
from gbviz.data import builtin
from gbviz.studies.rounds.watching import watch_table

DATA = builtin.load("friedman", rows=60)


@pytest.fixture
def model(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    fitted = XGBRegressor(n_estimators=7, n_jobs=1).fit(DATA.features, DATA.target)
    fitted.save_model("model.json")
    table = DATA.features.iloc[:, ::-1].assign(note="a", price=DATA.target)
    table.loc[0, "price"] = None
    table.to_csv("sales.csv", index=False)
    return fitted


def run(line):
    return CliRunner().invoke(main, line.split(), catch_exceptions=False)


def test_the_page_plays_the_saved_model_on_the_columns_that_it_names(model, tmp_path):
    result = run("watch model.json sales.csv --target price --out page.html")
    assert result.exit_code == 0, result.stderr
    assert "Set aside 1 row" in result.stderr
    page = (tmp_path / "page.html").read_text("utf-8")
    assert "XGBoost, squared error, 7 rounds." in page
    assert "model.json on sales.csv" in page
    assert "Share of the gain" in page
    replay, _ = watch_table("model.json", gbviz.read_table("sales.csv"), "price")
    assert_allclose(replay.predictions(7), model.predict(DATA.features[1:]), rtol=1e-5)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("sales.csv sales.csv --target price --out page.html", "no model"),
        ("model.json sales.csv --out page.html", "--target"),
        ("model.json sales.csv --target x1 --out page.html", "lacks columns"),
        ("model.json sales.csv --target price --out model.json", "must end in .html"),
    ],
)
def test_bad_input_writes_nothing(model, tmp_path, line, cause):
    result = run(f"watch {line}")
    assert (result.exit_code, cause in result.stderr) == (2, True), result.stderr
    assert not (tmp_path / "page.html").exists()


def test_a_model_of_logarithms_with_respelled_names_is_read_and_warned_of(model):
    X, y = DATA.features.rename(columns={"x1": "area (ft2)"}), 1000 * (30 + DATA.target)
    XGBRegressor(n_estimators=3, n_jobs=1).fit(X, np.log(y)).save_model("model.json")
    X.rename(columns={"area (ft2)": "area [ft2]"}).assign(price=y).to_csv("sales.csv", index=False)
    result = run("watch model.json sales.csv --target price --out page.html")
    assert (result.exit_code, "on a logarithm" in result.stderr) == (0, True), result.stderr
