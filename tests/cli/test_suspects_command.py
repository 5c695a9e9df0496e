import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from xgboost import XGBRegressor

from gbviz.cli import main
from tests.studies.sentences import numbers_in

HEADER = "day;weight;shop;price\n"


@pytest.fixture(autouse=True)
def history(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"day": pd.date_range("2024-01-01", periods=120).strftime("%d/%m/%Y")})
    table = table.assign(weight=rng.uniform(1, 2, 120), shop=rng.choice(["7", "a"], 120))
    table["price"] = (
        table["weight"] * np.where(table["shop"] == "7", 3, 1) * rng.normal(1, 0.03, 120)
    )
    table.round(4).to_csv("old.csv", sep=";", decimal=",", index=False)
    return table


def run(rows, flags="--reference old.csv", header=HEADER):
    Path("new.csv").write_text(header + rows)
    line = f"suspects new.csv --target price {flags}"
    return CliRunner().invoke(main, line.split(), catch_exceptions=False)


def test_one_row_is_read_as_the_reference_is():
    """Alone, its date and its numbers have two readings, and its shop is a constant number."""
    result = run("02/05/2024;1,500;7;4,500\n", "--reference old.csv --fail-on-suspects")
    assert (result.exit_code, numbers_in(result.stdout)) == (0, [0, 1])


def test_json_names_the_line_and_the_exit_code_tells():
    rows = "02/05/2024;1,5;7;\n02/05/2024;1,5;a;1,5\n02/05/2024;1,5;7;45\n"
    result = run(rows, "--reference old.csv --json --fail-on-suspects")
    found = json.loads(result.stdout, parse_constant=pytest.fail)
    assert (result.exit_code, found["rows"]) == (1, 2)
    assert [(each["line"], each["observed"]) for each in found["suspects"]] == [(4, 45)]
    assert "not checked: 1 of them" in result.stderr


def test_a_saved_model_judges_and_suspects_alone_are_no_failure(history):
    rows = history.assign(price=history["weight"] + history["price"] / 100)
    XGBRegressor(n_jobs=1).fit(rows[["weight"]][:90], rows["price"][:90]).save_model("model.json")
    text = rows[90:].assign(price=rows["price"] / 10).to_csv(index=False)
    result = run(text, "--model model.json", header="")
    assert result.exit_code == 0
    count, cause, *_ = result.stdout.split("\n\n")
    assert numbers_in(count) == [30, 30]
    assert "a tenth" in cause


def test_without_a_reference_the_file_is_its_own(history):
    history.loc[50, "price"] *= 100
    assert " 52 " in run(history.to_csv(index=False), "", header="").stdout


def test_a_lacking_column_is_bad_input():
    result = run("02/05/2024;7;4,5\n", header="day;shop;price\n")
    assert (result.exit_code, result.stdout) == (2, "")
    assert 's: "weight"' in result.stderr


def test_a_reference_of_whole_numbers_says_nothing_of_the_decimal_mark(history):
    whole = history.assign(
        weight=(10 * history["weight"]).round(), price=(100 * history["price"]).round()
    )
    whole.astype({"weight": int, "price": int}).to_csv("old.csv", sep=";", index=False)
    result = run("02/05/2024;15;a;150.250\n03/05/2024;15;a;149.5\n")
    assert numbers_in(result.stdout) == [0, 2]


def test_a_suspect_is_named_by_its_id_its_line_and_its_row_in_a_spreadsheet(history):
    history.loc[50, "price"] *= 100
    table = history.assign(order_id=[f"A{n}" for n in range(120)], note="ok")
    table.loc[[3, 9], "note"] = "two\nlines"
    header, worst = run(table.to_csv(index=False), "", header="").stdout.splitlines()[2:4]
    assert header.split()[:4] == ["Line", "Spreadsheet", "row", "order_id"]
    assert worst.split()[:3] == ["54", "52", "A50"]


def test_a_model_is_given_the_cells_that_it_was_trained_on():
    job = pd.Categorical(np.resize(["?", "36 months", " cook"], 90))
    table = pd.DataFrame({"job ": job, "price": np.resize([50.0, 10, 20], 90) + np.arange(90) / 90})
    model = XGBRegressor(n_estimators=30, n_jobs=1, enable_categorical=True)
    model.fit(table[["job "]], table["price"]).save_model("model.json")
    table.loc[3, "price"] = 500
    result = run(table.to_csv(index=False), "--model model.json --json", header="")
    assert result.exit_code == 0, result.stderr
    [suspect] = json.loads(result.stdout)["suspects"]
    assert suspect["expected"] == pytest.approx(model.predict(table[["job "]])[3], rel=1e-3)
