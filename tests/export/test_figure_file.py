import html
import re
import struct
import sys

import pytest
from click.testing import CliRunner

from gbviz.cli import main
from gbviz.errors import InputError
from gbviz.export.figure_file import PNG_PIXELS, check_figure_path, write_figure
from gbviz.figures.layout.panels import Panels, Row, axis

NAME = "<b>$x$</b> & co"


@pytest.fixture
def chart():
    panels = Panels(Row(200))
    panel = panels.panel("", axis("across", [0, 1]), axis("up", [0, 1]))
    panel.line("A line", [0, 1], [0, 1], {})
    return panels.chart(NAME, "It rises.", "A caption that takes several lines. " * 5)


def test_an_svg_is_vector_text_on_white(chart, chrome, tmp_path):
    write_figure(chart, tmp_path / "chart.SVG")
    svg = (tmp_path / "chart.SVG").read_text()
    assert "<image" not in svg
    assert "fill: rgb(255, 255, 255); fill-opacity: 1" in svg
    words = html.unescape(" ".join(re.findall(r">([^<]+)<", svg)))
    assert NAME in words
    assert words.count("A caption that takes several lines.") == 5


def test_a_png_is_sharp_and_a_pdf_has_type(chart, chrome, tmp_path):
    write_figure(chart, tmp_path / "chart.png")
    write_figure(chart, tmp_path / "chart.pdf")
    (width,) = struct.unpack(">I", (tmp_path / "chart.png").read_bytes()[16:20])
    assert width == pytest.approx(PNG_PIXELS, abs=1)
    assert re.match(rb"%PDF.*/Font", (tmp_path / "chart.pdf").read_bytes(), re.DOTALL)


def test_without_kaleido_only_html_is_offered(chart, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "kaleido", None)
    with pytest.raises(InputError, match=r"pip install .kaleido"):
        check_figure_path(tmp_path / "chart.png")
    write_figure(chart, tmp_path / "chart.html")
    assert "It rises." in (tmp_path / "chart.html").read_text(encoding="utf-8")


def test_without_chrome_it_says_what_to_install(tmp_path, monkeypatch):
    pytest.importorskip("kaleido")
    monkeypatch.setenv("BROWSER_PATH", str(tmp_path / "absent"))
    with pytest.raises(InputError, match="Chrome or Chromium"):
        check_figure_path(tmp_path / "chart.pdf")


@pytest.mark.parametrize(
    ("name", "cause"),
    [("chart.jpg", "must end in"), ("absent/chart.html", "no folder"), ("a.html", "is a folder")],
)
def test_a_bad_path_fails_before_any_fit(tmp_path, name, cause):
    (tmp_path / "a.html").mkdir()
    result = CliRunner().invoke(main, ["sweep", "--figure", str(tmp_path / name)])
    assert result.exit_code == 2
    assert cause in result.stderr
    assert "Fitting" not in result.stderr
