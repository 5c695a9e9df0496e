import html
import os
import re
import runpy
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

import gbviz
from gbviz.cli import main
from gbviz.data.selection import select
from gbviz.errors import InputError
from gbviz.export.report import Report, Subject, report_study, study
from gbviz.models.settings import Settings
from gbviz.scenes.scene import Scene
from gbviz.studies.folds import Split
from gbviz.studies.progress import finish
from gbviz.studies.verdict.calls import verdict_study
from gbviz.studies.wording import number

DOCS = Path(__file__).parents[2] / "docs"
TARGET = "price'\"\\ {{ 7*7 }}"


@pytest.fixture
def sales(tmp_path):
    """It needs its reading options. Line 13 has a slipped decimal point, and line 6 no price."""
    rng = np.random.default_rng(0)
    size = rng.uniform(40, 90, 160).round(1)
    price = (3 * size + 8 * rng.standard_t(3, 160)).round(1)
    price[10], price[3] = 10 * price[10], np.nan
    days = [f"{1 + row % 12:02}/{1 + row // 14:02}/2024" for row in range(160)]
    shop = np.array(list("ąbcdef"))[np.arange(160) % 6]
    table = pd.DataFrame(
        {"id": range(160), "shop": shop, "day": days, "size": size, "tax": price / 5, TARGET: price}
    )
    text = table.to_csv(index=False, sep=";", decimal=",")
    path = tmp_path / "it's sales.csv"
    path.write_bytes(f"Sales;of;the;year;so;far\n{text}".encode("cp1250"))
    return path


def compare(sales, *options):
    reading = "--header-row 2 --encoding cp1250 --day-first --exclude tax --max-rounds 12 --seed 3"
    arguments = [sales, "--target", TARGET, *reading.split(), *options]
    return CliRunner().invoke(main, ["compare", *map(str, arguments)])


def section(report, name):
    return re.search(rf'<section id="{name}".*?</section>', report, re.DOTALL)[0]


def words(markup):
    return " ".join(html.unescape(re.sub(r"<[^>]+>", "", markup)).split())


def table_rows(report, name):
    body = "".join(re.findall(r"<tbody>.*?</tbody>", section(report, name), re.DOTALL))
    rows = [re.findall(r"<td>(.*?)</td>", row) for row in body.split("</tr>")[:-1]]
    return [[words(cell) for cell in row] for row in rows]


def assert_printed(report, printed):
    verdict, scores, suspects, sweep = (
        [line.split() for line in block.splitlines()] for block in printed.split("\n\n")
    )
    for line in verdict:
        assert " ".join(line).removeprefix("Note: ") in words(section(report, "finding"))

    measures = {name: values for name, *values in scores}
    shown = table_rows(report, "losses")
    ranked = np.argsort(np.array(measures["error"], float), kind="stable")
    assert len(shown) >= 4
    for at, row in zip(ranked, shown, strict=True):
        cell = dict(zip(re.findall(r'"col">(.*?)<', section(report, "losses")), row, strict=True))
        error, mae, rounds = cell["Error"], cell["MAE, all rows"], cell["Rounds"]
        assert error == number(float(measures["error"][at]))
        middle, low, high = (number(float(measures[m][at])) for m in ("mae", "mae_low", "mae_high"))
        assert mae == f"{middle} {low} to {high}"
        assert int(rounds) == float(measures["rounds"][at])

    listed = [row[0] for row in table_rows(report, "suspects")]
    assert listed
    assert listed == [line[0] for line in suspects[1:] if line[0].isdigit()]
    left_out = sum(row[-1] == "True" for row in suspects)
    assert left_out == sum("Leave out" in row for row in table_rows(report, "suspects"))
    assert f"{left_out}of {suspects[0][2]} rows to leave out" in words(section(report, "finding"))
    assert [row[1:] for row in table_rows(report, "outliers")] == [line[1:] for line in sweep[2:]]


def assert_only_documented_names(report):
    """Checks a report's two printed programs: its script, and the code for the advised model."""
    docs = "".join(page.read_text(encoding="utf-8") for page in DOCS.glob("*.md"))
    script, model = map(html.unescape, re.findall(r"<pre><code>(.*?)</code>", report, re.DOTALL))
    assert "gbviz.compare_losses" in script
    assert "gbviz.Boosting" in model
    for code in (script, model):
        assert not re.search(r"from gbviz|import gbviz\.", code)
        assert set(re.findall(r"gbviz\.(\w+)", code)) <= set(gbviz.__all__)
        for name in re.findall(r"\b(?:verdict|table)\.(\w+)", code):
            assert re.search(rf"[`.]{name}\b", docs), name


def reported(subject, aim="typical", left_out=None):
    given = subject.dataset, subject.settings, subject.split, subject.max_rounds
    return report_study(subject, finish(verdict_study(*given, aim, left_out=left_out)))


def run_here(script, capsys, monkeypatch, *arguments):
    monkeypatch.setattr(sys, "argv", [str(script), *map(str, arguments)])
    names = runpy.run_path(str(script))
    assert set(re.findall(r"gbviz\.(\w+)", script.read_text("utf-8"))) <= set(gbviz.__all__)
    # The report offers this code to run after the script, which must leave it the whole table.
    exec(names["verdict"].gbviz_code, names)
    assert len(names["X"]) == len(names["y"]) == len(names["suspects"])
    return capsys.readouterr().out


def test_the_script_beside_a_report_prints_its_numbers(sales, tmp_path):
    trees = ["--max-depth", "2", "--l2-regularization", "30"]
    result = compare(sales, "--report", tmp_path / "out.html", "--split", "time", *trees)
    assert result.exit_code == 0, result.output
    report = (tmp_path / "out.html").read_text(encoding="utf-8")
    assert "Tree depth2" in words(section(report, "settings"))
    assert "Leaf penalty λ30" in words(section(report, "settings"))
    command = [sys.executable, "-X", "utf8", "out-reproduce.py"]
    printed = subprocess.run(command, cwd=tmp_path, capture_output=True, check=True).stdout
    assert_printed(report, printed.decode())

    assert table_rows(report, "suspects")[0][0] == "13"
    assert "line 6" in words(section(report, "data"))
    assert "contains rows of your data" in section(report, "finding")
    assert "random sample" not in section(report, "outliers")
    assert tmp_path.name not in report
    order = "finding data losses stopping outliers suspects player effects method settings script"
    assert re.findall(r'<section id="(\w+)"', report) == order.split()
    assert_only_documented_names(report)


def test_a_sampled_table_says_so_and_still_reproduces(sales, tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(study, "MOST_ROWS", 90)
    options = "--split group --split-column shop --engine xgboost --max-rounds 4"
    result = compare(sales, "--report", tmp_path / "out.html", *options.split())
    assert result.exit_code == 0, result.output
    report = (tmp_path / "out.html").read_text(encoding="utf-8")
    for name in ("outliers", "player"):
        assert "90 of the 159" in words(section(report, name))
    assert_printed(report, run_here(tmp_path / "out-reproduce.py", capsys, monkeypatch, sales))


def test_a_time_column_that_is_no_feature_is_none_in_the_script(
    sales, tmp_path, monkeypatch, capsys
):
    reading = {"header_row": 2, "encoding": "cp1250", "day_first": True}
    table = gbviz.read_table(sales, **reading)
    selection = select(table, TARGET, exclude=["day", "tax"])
    split = Split.by("time", table.frame["day"].iloc[selection.rows])
    report = finish(
        reported(
            Subject.of_file(sales.read_bytes(), table, reading, selection, Settings(), split, 6)
        )
    )
    assert "time, by day (not a feature)" in words(section(report.html, "settings"))
    assert "'day', which is not a feature" in words(section(report.html, "method"))
    script = report.write(tmp_path / "out.html")
    assert_printed(report.html, run_here(script, capsys, monkeypatch, sales))


@pytest.mark.parametrize(
    ("data", "aim", "ticks"), [("sine", "typical", [4, 7]), ("tips", "mean", [])]
)
def test_built_in_data_reproduces_as_it_was_corrupted_and_ticked(
    data, aim, ticks, tmp_path, monkeypatch, capsys
):
    choices = {"data": data, "rows": 100, "seed": 2, "delta": 0.5, "rate": 0.3, "leaf": 8}
    choices |= {"bad": 5.0, "kind": "shift_up", "move": ((4, 30.0),), "add": ((2.5, -20.0),)}
    shares = []
    subject = Subject.of_built_in(Scene.of(choices), Split(), 10)
    left_out = np.isin(range(len(subject.dataset)), ticks)
    report = finish(reported(subject, aim, left_out), shares.append)
    listed = table_rows(report.html, "suspects")
    assert sorted(int(row[0]) for row in listed if "Leave out" in row) == ticks
    assert "on purpose" in section(report.html, "data")
    assert_printed(report.html, run_here(report.write(tmp_path / "out.html"), capsys, monkeypatch))
    assert np.diff(shares).min() > -1e-9
    assert shares[-1] == 1


def test_a_failed_write_leaves_the_old_report_whole(tmp_path, monkeypatch):
    def fail(_):
        raise OSError(28, "No space left on device")

    Report("old report", "old script").write(tmp_path / "out.html")
    monkeypatch.setattr(os, "fsync", fail)
    with pytest.raises(InputError, match="No space left"):
        Report("new report", "new script").write(tmp_path / "out.html")
    left = {path.name: path.read_text() for path in tmp_path.iterdir()}
    assert left == {"out.html": "old report", "out-reproduce.py": "old script"}


@pytest.mark.parametrize(
    ("name", "cause"),
    [("it's sales.csv", "must end in"), ("out.pdf", "must end in"), ("no/out.html", "no folder")],
)
def test_a_bad_path_fails_before_any_fit(sales, name, cause):
    result = compare(sales, "--report", sales.parent / name)
    assert result.exit_code == 2
    assert cause in result.stderr
    assert not result.stdout


@pytest.mark.parametrize("is_file", [True, False])
def test_a_report_on_classes_and_its_script_agree(is_file, tmp_path, capsys, monkeypatch):
    if is_file:
        size = np.random.default_rng(0).normal(size=(120, 2))
        sold = np.where(size @ [3, 1] > 0, "Yes", "<no>").astype(object)
        sold[:3] = "YES", "yes", None
        pd.DataFrame({"size": size[:, 0], "sold": sold}).to_csv(tmp_path / "in.csv", index=False)
        options = "--target", "sold", "--max-rounds", "5", "--report", str(tmp_path / "out.html")
        result = CliRunner().invoke(main, ["compare", str(tmp_path / "in.csv"), *options])
        assert result.exit_code == 0, result.output
    else:
        scene = Scene.of({"data": "blobs", "rows": 100, "bad": 20})
        finish(reported(Subject.of_built_in(scene, Split(), 5))).write(tmp_path / "out.html")
    report = (tmp_path / "out.html").read_text(encoding="utf-8")
    printed = run_here(tmp_path / "out-reproduce.py", capsys, monkeypatch, tmp_path / "in.csv")
    verdict, _, confusion, _, sweep = (block.splitlines() for block in printed.split("\n\n"))
    assert all(line.removeprefix("Note: ") in words(section(report, "finding")) for line in verdict)
    shown = table_rows(report, "losses")[2 - len(confusion) :]
    assert [row[:-1] for row in shown] == [line.split() for line in confusion[2:]]
    swept = [row[1:] for row in table_rows(report, "outliers")]
    assert swept == [line.split()[1:] for line in sweep[2:]]
    assert_only_documented_names(report)


def test_nothing_of_an_excluded_column_reaches_the_report_or_its_script(tmp_path):
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"patient_id": [f"SECRET{n}" for n in range(60)], "size": rng.random(60)})
    table["born"] = [f"13/02/{n + 11}" for n in range(60)]
    table["price"] = (10 + table["size"]) * np.where(table.index == 7, 100, 1)
    text = table.to_csv(index=False) + "\nChecked by SECRET9,,,\n"
    (tmp_path / "in.csv").write_text(text)
    options = [
        "--target",
        "price",
        "--max-rounds",
        "2",
        "--exclude",
        "patient_id",
        "--exclude",
        "born",
        "--report",
    ]
    arguments = ["compare", str(tmp_path / "in.csv"), *options, str(tmp_path / "out.html")]
    result = CliRunner().invoke(main, arguments)
    assert "SECRET9" in result.stderr
    assert "13/02/11" in result.stderr
    written = "".join(path.read_text("utf-8") for path in tmp_path.glob("out*"))
    assert table_rows(written, "suspects")[0][0] == "9"
    assert "SECRET" not in written
    assert "13/02/" not in written
    assert "patient_id" not in written
