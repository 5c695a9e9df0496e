"""The README's and the manual's examples run, and their links lead somewhere."""

import re
import shlex
from pathlib import Path

import pandas as pd
import pytest
from click.testing import CliRunner

from gbviz import FitWarning
from gbviz.cli import main
from gbviz.data import builtin

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
FEW_ROUNDS = {"sweep": ["--rounds", "5"], "compare": ["--max-rounds", "10"]}


def blocks(page, language):
    return re.findall(
        rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.DOTALL | re.MULTILINE
    )


def commands(page):
    lines = "".join(blocks(page, "sh")).replace("\\\n", " ").splitlines()
    return [line for line in lines if re.match(r"gbviz (sweep|compare|inspect) ", line)]


@pytest.mark.parametrize("page", [p for p in PAGES if blocks(p, "python")], ids=lambda p: p.name)
def test_python_examples_run_without_a_warning(page, tmp_path, monkeypatch, recwarn):
    monkeypatch.chdir(tmp_path)
    exec("\n".join(blocks(page, "python")), {})
    for_the_reader = FitWarning | FutureWarning
    assert [each.message for each in recwarn if isinstance(each.message, for_the_reader)] == []


@pytest.mark.parametrize("line", sorted({line for page in PAGES for line in commands(page)}))
def test_command_examples_run(line, tmp_path, monkeypatch, request):
    if line.endswith(".pdf"):
        request.getfixturevalue("chrome")
    monkeypatch.chdir(tmp_path)
    data = builtin.load("friedman", rows=28)
    table = data.features.iloc[:, :3].assign(date=pd.date_range("2024-01-01", periods=len(data)))
    for name in ("sales.csv", "flats.csv"):
        table.assign(price=data.target).to_csv(name, index=False)
    words = shlex.split(line, comments=True)[1:]
    if "--preset" not in words:
        words += FEW_ROUNDS.get(words[0], [])
    result = CliRunner().invoke(main, words, catch_exceptions=False)
    assert result.exit_code == 0, result.stderr
    assert result.stdout


@pytest.mark.parametrize("page", PAGES, ids=lambda p: p.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]
