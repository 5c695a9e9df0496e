"""tests/browser/test_exports.py builds the whole site, and opens it."""

import re

import pytest
from click.testing import CliRunner

from gbviz.cli import main
from gbviz.export.demo_pages import EXAMPLES, example_page


def page_of(name):
    return example_page(next(each for each in EXAMPLES if each.file == f"lesson-{name}.html"))


def final_errors(exhibit):
    sentence = exhibit.chart.film.findings[-1]
    return [float(error) for error in re.findall(r"([\d.]+) for", sentence)]


def test_a_large_delta_makes_huber_squared_error():
    tiny, large = map(final_errors, page_of("delta").exhibits)
    assert tiny[0] < tiny[1] / 2
    assert large[0] == large[1]


def test_a_higher_outlier_hurts_squared_error_alone():
    high, higher = map(final_errors, page_of("outlier").exhibits)
    assert higher[0] > 1.2 * high[0]
    assert higher[1] == pytest.approx(high[1], rel=0.1)


@pytest.mark.parametrize("folder", ["file", "file/site"])
def test_a_file_in_the_way_exits_with_2(tmp_path, folder):
    (tmp_path / "file").write_text("mine")
    result = CliRunner().invoke(main, ["demo", str(tmp_path / folder)])
    assert result.exit_code == 2
    assert (tmp_path / "file").read_text() == "mine"


@pytest.mark.parametrize("address", ["example.org", "javascript:alert(1)", "https://a.org/?x=1"])
def test_an_app_address_that_no_link_can_follow_exits_with_2(tmp_path, address):
    result = CliRunner().invoke(main, ["demo", str(tmp_path / "site"), "--app-url", address])
    assert result.exit_code == 2
    assert not (tmp_path / "site").exists()
