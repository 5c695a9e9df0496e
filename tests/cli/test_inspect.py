import json
import shlex

import pytest
from click.testing import CliRunner

from gbviz.cli import main

FILE = "Prices\nid;day;price\n7;01/02/2024;1,5\n8;03/04/2024;?\n9;05/06/2024;-2\n"


@pytest.fixture
def inspect(tmp_path):
    path = tmp_path / "prices.csv"
    path.write_text(FILE)
    return lambda *options: CliRunner().invoke(main, ["inspect", str(path), *options])


def test_csv_goes_to_stdout_and_notes_to_stderr(inspect):
    result = inspect("--day-first", "--format", "csv")
    assert result.stdout == "id,day,price\n7,2024-02-01,1.5\n8,2024-04-03,\n9,2024-06-05,-2.0\n"
    assert "Note: Left out line 1" in result.stderr


def test_csv_with_a_target_holds_what_would_be_fitted(inspect):
    result = inspect("--month-first", "--format", "csv", "--target", "PRICE")
    assert result.stdout == "day,price\n2024-01-02,1.5\n2024-05-06,-2.0\n"


def test_json_and_table_describe_the_columns(inspect):
    summary = json.loads(inspect("--day-first", "--target", "price", "--format", "json").stdout)
    assert [(c["type"], c["missing"], c["role"]) for c in summary["columns"]] == [
        ("integer", 0, "left out: row id"),
        ("date", 0, "feature"),
        ("number", 1, "target"),
    ]
    assert inspect("--day-first").stdout.startswith("prices.csv: 3 rows, 3 columns\n")


def test_standard_input():
    result = CliRunner().invoke(main, ["inspect", "-", "--format", "csv"], input="a\tb\n1\t2\n")
    assert result.stdout == "a,b\n1,2\n"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ([], "--day-first"),
        (["--day-first", "--target", "prize"], 'Did you mean "price"'),
        (["--day-first", "--exclude", "id"], "--target"),
    ],
)
def test_bad_input_exits_with_2(inspect, options, message):
    result = inspect(*options)
    assert (result.exit_code, result.stdout) == (2, "")
    assert message in result.stderr


@pytest.mark.parametrize("target", [[], ["--target", "the load"]])
def test_codes_are_named_with_flags_that_spare_honest_zeros(target):
    rows = [(-200 if n < 4 else n % 5, 0 if n > 36 else 100 + n) for n in range(40)]
    text = "rain,the load\n" + "".join(f"{rain},{load}\n" for rain, load in rows)

    def run(*flags):
        return CliRunner().invoke(main, ["inspect", "-", "--format", "json", *flags], input=text)

    advice = run(*target).stderr
    assert all(part in advice for part in ("−200", "4 cells", '"rain"'))
    assert "--missing -200" in advice
    result = run(*target, *shlex.split(advice.partition("add: ")[2]))
    assert [column["missing"] for column in json.loads(result.stdout)["columns"]] == [4, 3]
    assert "looks like" not in result.stderr
