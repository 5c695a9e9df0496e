"""Streams that are not UTF-8, and outputs that would overwrite something."""

import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

from gbviz.cli import main

COMPARE = "compare t.csv --target y --max-rounds 5"
SWEEP = "sweep t.csv --target y --counts 0,5 --rounds 3 --repeats 1 --engine gbviz"


@pytest.fixture(autouse=True)
def table(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path))
    x = np.random.default_rng(0).normal(size=(80, 2)).round(3)
    pd.DataFrame({"長さ": x[:, 0], "y": x.sum(axis=1)}).to_csv("t.csv", index=False)


def run(command, charset="utf-8"):
    return CliRunner(charset=charset).invoke(main, command.split())


@pytest.mark.parametrize("charset", ["cp1252", "ascii"])
@pytest.mark.parametrize(
    "command", [f"{COMPARE} --cleaned δ.csv", SWEEP, "inspect t.csv", "sweep --help"]
)
def test_no_command_dies_on_a_sign_that_its_streams_lack(command, charset):
    result = run(command, charset)
    assert result.exit_code == 0, result.exception
    assert result.stdout_bytes.count(b"\n") > 3


def test_signs_are_spelled_out_for_people_and_kept_for_programs():
    assert b"delta" in run(COMPARE, "cp1252").stdout_bytes
    assert run("inspect t.csv --format csv", "cp1252").stdout_bytes.decode().startswith("長さ,y\n")
    summary = json.loads(run("inspect t.csv --format json", "cp1252").stdout)
    assert summary["columns"][0]["name"] == "長さ"
    command = f"{SWEEP} --loss huber --format csv"
    assert run(command, "cp1252").stdout_bytes == run(command).stdout_bytes


@pytest.mark.skipif(os.name != "posix", reason="needs links")
@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("compare ~/t.csv --target y --suspects t.csv", "--suspects would overwrite FILE"),
        (f"{COMPARE} --cleaned ~/t.csv", "--cleaned would overwrite FILE"),
        (f"{COMPARE} --cleaned folder/../t.csv", "--cleaned would overwrite FILE"),
        (f"{COMPARE} --suspects soft.html", "--suspects would overwrite FILE"),
        (f"{COMPARE} --report hard.html", "--report would overwrite FILE"),
        (f"{COMPARE} --report in.html", "in-reproduce.py, would overwrite FILE"),
        (f"{COMPARE} --report o.html --cleaned o-reproduce.py", "would overwrite --cleaned"),
        (f"{COMPARE} --suspects ~/o.csv --cleaned o.csv", "would overwrite --suspects"),
        (f"{COMPARE} --suspects o.csv --cleaned later.csv", "would overwrite --suspects"),
        (f"{COMPARE} --report dir.html", "dir-reproduce.py: it is a folder"),
        (f"{COMPARE} --cleaned astray.csv", "there is no folder"),
        (f"{COMPARE} --cleaned o.xlsx", "must end in .csv"),
        (f"{SWEEP} --figure soft.html", "--figure would overwrite FILE"),
        (f"{SWEEP} --figure ~/hard.html", "--figure would overwrite FILE"),
    ],
)
def test_every_output_is_checked_before_the_work(command, cause):
    links = {"soft.html": "t.csv", "in-reproduce.py": "t.csv", "later.csv": "o.csv"}
    for name, target in (links | {"astray.csv": "absent/o.csv"}).items():
        Path(name).symlink_to(target)
    Path("hard.html").hardlink_to("t.csv")
    for name in ("folder", "dir-reproduce.py"):
        Path(name).mkdir()
    before = Path("t.csv").read_bytes(), set(Path().iterdir())
    result = run(command)
    assert (result.exit_code, result.stdout) == (2, "")
    assert cause in result.stderr
    assert (Path("t.csv").read_bytes(), set(Path().iterdir())) == before


def test_the_file_behind_standard_input_is_safe_too():
    command = [sys.executable, "-m", "gbviz", "compare", "-", "--cleaned", Path("t.csv").resolve()]
    with Path("t.csv").open("rb") as file:
        result = subprocess.run(
            command, stdin=file, capture_output=True, cwd=Path(__file__).parents[2]
        )
    assert b"would overwrite FILE" in result.stderr
