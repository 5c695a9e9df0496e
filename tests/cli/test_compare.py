import json

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

from gbviz import read_table
from gbviz.cli import main
from gbviz.cli.compare import compare
from gbviz.studies.folds import SPLIT_KINDS
from gbviz.studies.stopping import MAX_ROUNDS


def run(*arguments):
    return CliRunner().invoke(main, ["compare", "--max-rounds", "10", *map(str, arguments)])


@pytest.fixture
def sales(tmp_path):
    """Line 12 has a slipped decimal point, and line 5 no price."""
    rng = np.random.default_rng(0)
    size = rng.uniform(40, 90, 200).round(1)
    price = (3 * size + rng.normal(0, 8, 200)).round(1)
    price[10], price[3] = 10 * price[10], np.nan
    shop = np.array(["=1+1", "b", "c", "d", "e", "f"])[np.arange(200) % 6]
    table = pd.DataFrame({"id": range(200), "shop": shop, "size": size, "Price": price})
    table.to_csv(tmp_path / "sales.csv", index=False, sep=";", decimal=",")
    return tmp_path / "sales.csv"


@pytest.mark.parametrize(
    ("file", "target"),
    [
        ("auto-mpg.data", "mpg"),
        ("winequality-red.csv", "quality"),
        ("Concrete_Data.xls", "Concrete compressive strength(MPa, megapascals)"),
        ("bike_day.csv", "cnt"),
        ("abalone.csv", "column 9"),
    ],
)
def test_real_tables_reach_a_verdict_and_only_the_bikes_leak(shared_tables, file, target):
    result = run(shared_tables / file, "--target", target, "--format", "json")
    assert result.exit_code == 0, result.output
    verdict = json.loads(result.stdout, parse_constant=pytest.fail)
    assert len(verdict["scores"]) >= 5
    assert verdict["scores"][0]["r2"] > 0.1
    leaks = [note for note in verdict["notes"] if "leak" in note]
    assert len(leaks) == (file == "bike_day.csv")
    assert all("'casual' and 'registered'" in leak and leak in result.stderr for leak in leaks)


def test_results_go_to_stdout_notes_to_stderr_and_flags_to_the_file(sales, tmp_path):
    result = run(sales, "--target", "price", "--suspects", tmp_path / "flags.csv")
    assert result.exit_code == 0, result.output
    assert "Pseudo-Huber" in result.stdout
    assert "Note:" not in result.stdout
    assert "1 of 199 rows flagged" in result.stderr

    flags = pd.read_csv(tmp_path / "flags.csv", sep=";", decimal=",")
    assert flags["id"].tolist() == list(range(200))
    assert flags["shop"][0] == "'=1+1"
    assert flags["score"].isna().tolist() == flags["Price"].isna().tolist()
    worst = flags.loc[flags["score"].idxmax()]
    assert (worst["line"], worst["suspect"]) == (12, True)
    assert worst["hint"].startswith("slipped decimal point")


def test_cleaned_is_the_file_without_its_suspect_lines(sales, tmp_path):
    data = sales.read_bytes().replace(b"=1+1", b"+44 20")
    arguments = ["compare", "-", "--target", "price", "--max-rounds", "10", "--cleaned"]
    result = CliRunner().invoke(main, [*arguments, str(tmp_path / "out.csv")], input=data)
    assert "without 1 of 199 rows" in result.stderr
    lines = data.splitlines(keepends=True)
    assert (tmp_path / "out.csv").read_bytes() == b"".join(lines[:11] + lines[12:])


@pytest.mark.parametrize("kind", ["excel", "parquet"])
def test_other_formats_come_back_as_they_are_or_as_csv(sales, tmp_path, kind):
    table, ending = pd.read_csv(sales, sep=";", decimal=","), kind.replace("excel", "xlsx")
    table = table.drop(columns="shop")
    file, flags, cleaned = (tmp_path / name for name in (f"in.{ending}", "o.csv", f"o.{ending}"))
    getattr(table, f"to_{kind}")(file, index=False)
    assert run(file, "--target", "price", "--suspects", flags, "--cleaned", cleaned).exit_code == 0
    added = ["line", "expected", "residual", "score", "suspect", "hint", "cause", "left_out"]
    flagged = pd.read_csv(flags)
    assert list(flagged) == [*table, *added]
    assert cleaned.read_bytes()[:2] == file.read_bytes()[:2]
    rest = table[flagged["left_out"].ne(True)].reset_index(drop=True)
    assert 10 not in rest["id"].tolist()
    assert read_table(cleaned).frame.equals(rest)


@pytest.mark.parametrize(
    ("options", "method"),
    [
        ("--split time --engine xgboost", "xgboost engine"),
        ("--split time --split-column ID", "in order of 'id'"),
        ("--split group --split-column shop --exclude shop", "each 'shop' kept whole"),
        ("--split group --split-column shop", "each 'shop' kept whole"),
    ],
)
def test_options_reach_the_study(sales, options, method):
    result = run(sales, "--target", "price", "--format", "json", *options.split())
    assert method in json.loads(result.stdout)["method"]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("", "--target"),
        ("--target prize", "Did you mean"),
        ("--target price --split time --split-column price", "is the target"),
        ("--target price --split group", "needs the column"),
        ("--target price --split time --split-column shop", "holds text"),
        ("--target price --suspects sales.csv", "would overwrite"),
        ("--target price --split time --suspects absent/flags.csv", "Cannot write"),
        ("--target price --suspects out.html --report out.html", "would overwrite"),
    ],
)
def test_bad_input_exits_with_2(sales, monkeypatch, options, cause):
    monkeypatch.chdir(sales.parent)
    result = run(sales, *options.split())
    assert result.exit_code == 2
    assert cause in result.stderr
    assert not result.stdout


def test_the_options_match_the_library_which_help_must_not_load():
    options = {option.name: option for option in compare.params}
    assert options["max_rounds"].default == MAX_ROUNDS
    assert tuple(options["split_kind"].type.choices) == SPLIT_KINDS


def test_two_numbers_are_classes_until_they_are_called_amounts(tmp_path):
    size = np.random.default_rng(0).normal(size=(100, 2))
    table = pd.DataFrame({"size": size[:, 0], "sold": (size @ [2, 1] > 0).astype(int)})
    table.to_csv(path := tmp_path / "sold.csv", index=False)
    plain = run(path, "--target", "sold", "--max-rounds", 2, "--task", "regression")
    assert "Squared error" in plain.stdout
    given = path, "--target", "sold"
    assert "Label as 0 as 1 Found" in " ".join(run(*given).stdout.split())
    verdict = json.loads(run(*given, "--format", "json").stdout, parse_constant=pytest.fail)
    assert verdict["classes"] == [0, 1]
    assert np.sum(verdict["confusion"], axis=1).tolist() == np.bincount(table["sold"]).tolist()


def test_with_nothing_to_leave_out_the_file_comes_back_unchanged(tmp_path):
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"age": rng.random(600), "cost": rng.lognormal(5, 1.5, 600)}).round(2)
    table.to_csv(path := tmp_path / "costs.csv", index=False)
    files = "--cleaned", tmp_path / "out.csv", "--suspects", tmp_path / "flags.csv"
    result = run(path, "--target", "cost", "--aim", "mean", *files)
    assert pd.read_csv(tmp_path / "flags.csv")["suspect"].any()
    assert "No label is a mistake" in result.stderr
    assert (tmp_path / "out.csv").read_bytes() == path.read_bytes()
