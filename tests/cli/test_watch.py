import base64
import json
import re

import numpy as np
import pytest
from click.testing import CliRunner
from numpy.testing import assert_allclose
from scipy import sparse
from xgboost import XGBClassifier, XGBRegressor

import gbviz
from gbviz.cli import main
from gbviz.data import builtin
from gbviz.data.cells import FileCells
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
    assert not re.search(r"(?i)training (rows|loss|residuals)", page[: page.rindex("<script>")])
    cells = FileCells((tmp_path / "sales.csv").read_bytes(), gbviz.read_table("sales.csv"))
    replay, _ = watch_table("model.json", cells, "price")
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


def test_a_model_of_logarithms_with_respelled_names_is_read_and_refused(model):
    X, y = DATA.features.rename(columns={"x1": "area (ft2)"}), 1000 * (30 + DATA.target)
    XGBRegressor(n_estimators=3, n_jobs=1).fit(X, np.log(y)).save_model("model.json")
    X.rename(columns={"area (ft2)": "area [ft2]"}).assign(price=y).to_csv("sales.csv", index=False)
    result = run("watch model.json sales.csv --target price --out page.html")
    assert (result.exit_code, "on a logarithm" in result.stderr) == (2, True), result.stderr


def shown_error(tmp_path):
    """The last round's mean absolute error, as the page's own table has it."""
    page = (tmp_path / "page.html").read_text("utf-8")
    embedded = json.loads(re.search(r'class="gbviz-chart">(.*?)</script>', page)[1])
    chart = json.loads(embedded["chart"])
    return np.frombuffer(base64.b64decode(chart["tables"]["errors"]["mae"]["f8"]))[-1]


def test_the_page_says_that_it_holds_rows_and_holds_nothing_of_other_columns(model, tmp_path):
    secrets = {"patient": [f"Zebedee {at}" for at in range(len(DATA))], "salary": 987_654_321}
    DATA.features.assign(price=DATA.target, **secrets).to_csv("sales.csv", index=False)
    result = run("watch model.json sales.csv --target price --exclude patient --out page.html")
    page = (tmp_path / "page.html").read_text("utf-8")
    assert all("holds rows of sales.csv" in text for text in (result.stderr, page))
    assert not re.search("patient|Zebedee|salary|987654321", page)
    for flags in ("--exclude x1", "--exclude salary --base-margin salary"):
        assert run(f"watch model.json sales.csv --target price {flags} --out p.html").exit_code == 2


def test_missing_0_reads_a_sparse_model_and_keeps_targets_of_0(model, tmp_path):
    X = DATA.features.iloc[:, :4].where(lambda table: table > 0.5, 0)
    y = (X["x4"] * 10 + X["x1"] * 5).round()
    fitted = XGBRegressor(n_estimators=9, n_jobs=1).fit(sparse.csr_matrix(X), y)
    fitted.save_model("model.json")
    X.assign(y=y).to_csv("sales.csv", index=False)
    line = "watch model.json sales.csv --target y --out page.html"
    assert "--missing, missing=) to 0" in run(line).stderr
    assert not (tmp_path / "page.html").exists()
    assert run(f"{line} --missing 0").exit_code == 0
    assert (y == 0).sum() > 5
    own = np.abs(fitted.predict(sparse.csr_matrix(X)) - y).mean()
    assert shown_error(tmp_path) == pytest.approx(own, rel=1e-4)
    assert "Shown as asked" in run(f"{line} --force").stderr
    assert "Shown as asked" in (tmp_path / "page.html").read_text("utf-8")


def test_an_exposure_is_found_among_the_columns_and_given_by_name(model, tmp_path):
    years = np.resize([0.1, 0.5, 4], len(DATA))
    y = (years * DATA.target).round()
    fitted = XGBRegressor(n_estimators=30, objective="count:poisson", n_jobs=1)
    fitted.fit(DATA.features, y, base_margin=np.log(years)).save_model("model.json")
    DATA.features.assign(years=years, y=y).to_csv("sales.csv", index=False)
    line = "watch model.json sales.csv --target y --out page.html"
    assert '"log(years)"' in run(line).stderr
    assert run(f"{line} --base-margin log(years)").exit_code == 0
    own = np.abs(fitted.predict(DATA.features, base_margin=np.log(years)) - y).mean()
    assert shown_error(tmp_path) == pytest.approx(own, rel=1e-4)


def test_classes_are_given_in_the_models_order_and_as_the_file_spells_them(model):
    is_long = DATA.target > 14
    XGBClassifier(n_estimators=5, n_jobs=1).fit(DATA.features, ~is_long).save_model("model.json")
    table = DATA.features.assign(y=np.where(is_long, "60 months", "36 months"))
    table.to_csv("sales.csv", index=False)
    line = ["watch", "model.json", "sales.csv", "--target", "y", "--out", "page.html"]
    for classes, status in (("", 2), ("36,60", 2), ("60,36", 0), ("60 months, 36 months", 0)):
        result = CliRunner().invoke(main, [*line, "--classes", classes])
        assert (result.exit_code, "--classes" in result.stderr) == (status, bool(status))
