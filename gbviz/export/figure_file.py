"""One chart as a file: HTML that needs nothing else, or a picture drawn by kaleido."""

import os
from pathlib import Path
from typing import Any

from gbviz.errors import InputError
from gbviz.export.files import check_destination, write_bytes, write_text
from gbviz.export.rendering import render
from gbviz.figures.chart import Chart

PICTURES = (".png", ".svg", ".pdf")
PNG_PIXELS = 2400


def check_figure_path(path: str | os.PathLike[str]) -> None:
    """Raises now what `write_figure` would raise after all the fitting."""
    path = Path(path)
    check_destination(path, ".html", *PICTURES)
    if path.suffix.lower() in PICTURES:
        _picture_bytes(
            {"data": [], "layout": {}}, format="svg"
        )  # only a trial shows that Chrome starts


def write_figure(chart: Chart, path: str | os.PathLike[str]) -> None:
    """Saves a chart as HTML, PNG, SVG or PDF, according to the file's suffix."""
    path = Path(path)
    check_destination(path, ".html", *PICTURES)
    form = path.suffix.lower().removeprefix(".")
    if form == "html":
        write_page(path, chart)
        return
    figure = chart.still(chart.pictures[0])
    size = {side: figure["layout"][side] for side in ("width", "height")}
    scale = PNG_PIXELS / size["width"] if form == "png" else 1
    write_bytes(path, _picture_bytes(figure, format=form, scale=scale, **size))


def write_page(path: Path, *charts: Chart) -> None:
    """Saves charts as one HTML page that needs no server and no network."""
    write_text(path, render("figure.html", charts=charts))


def _picture_bytes(figure: dict[str, Any], **options: Any) -> bytes:
    """Returns a plotly figure as a picture, drawn by kaleido in a headless Chrome."""
    try:
        import kaleido
        from kaleido.errors import BrowserClosedError, BrowserFailedError, ChromeNotFoundError
    except ImportError:
        raise InputError(
            'PNG, SVG and PDF files need kaleido: pip install "kaleido>=1.5". '
            "An .html figure needs nothing, and has buttons for PNG and SVG."
        ) from None
    try:
        # Left to itself, kaleido fetches MathJax from a CDN.
        picture: bytes = kaleido.calc_fig_sync(figure, options, kopts={"mathjax": False})
    except (ChromeNotFoundError, BrowserFailedError, BrowserClosedError, OSError):
        raise InputError(
            "PNG, SVG and PDF files need Chrome or Chromium, and none would start. Install one, "
            "run kaleido_get_chrome, or set BROWSER_PATH to yours. An .html figure needs neither."
        ) from None
    return picture
