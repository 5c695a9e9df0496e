"""One chart as a file: HTML that needs nothing else, or a picture drawn by kaleido."""

import os
import textwrap
from dataclasses import replace
from pathlib import Path
from typing import Any

from gbviz.errors import InputError
from gbviz.export.files import check_destination, write_bytes, write_text
from gbviz.export.rendering import render
from gbviz.figures.chart import Chart, plain

PICTURES = (".png", ".svg", ".pdf")
# A picture is drawn small, so that its type can still be read at half a page's width.
WIDTH, PNG_PIXELS = 520, 2400
TITLE_SIZE, CAPTION_SIZE = 17, 12
TITLE_TOP = 20  # plotly puts a single line below this, and the first of several above it
LETTER_WIDTH, LINE_HEIGHT = 0.53, 1.35  # of the type's size


def check_figure_path(path: str | os.PathLike[str]) -> None:
    """Raises now what `write_figure` would raise after all the fitting."""
    path = Path(path)
    check_destination(path, ".html", *PICTURES)
    if path.suffix.lower() in PICTURES:
        _drawn({"data": [], "layout": {}}, format="svg")  # only a trial shows that Chrome starts


def write_figure(chart: Chart, path: str | os.PathLike[str]) -> None:
    path = Path(path)
    check_destination(path, ".html", *PICTURES)
    form = path.suffix.lower().removeprefix(".")
    if form == "html":
        write_text(path, render("figure.html", chart=chart))
        return
    width = max(WIDTH, chart.least_width)
    figure = _for_half_a_page(chart, width)
    size = {"width": width, "height": figure["layout"]["height"]}
    scale = PNG_PIXELS / width if form == "png" else 1
    write_bytes(path, _drawn(figure, format=form, scale=scale, **size))


def _for_half_a_page(chart: Chart, width: int) -> dict[str, Any]:
    """The last frame in its narrow layout, with the title and the caption wrapped to fit."""
    narrow = {
        key: chart.layout[key] | value if isinstance(value, dict) else value
        for key, value in chart.narrow.items()
    }
    figure: dict[str, Any] = replace(chart, layout=chart.layout | narrow).figure().to_dict()
    layout = figure["layout"]
    labels = (
        (layout["title"], chart.title, TITLE_SIZE, "t"),
        (layout["annotations"][-1], chart.caption, CAPTION_SIZE, "b"),
    )
    for label, text, size, side in labels:
        lines = textwrap.wrap(text, int(width / size / LETTER_WIDTH))
        room = round((len(lines) - 1 - label["text"].count("<br>")) * size * LINE_HEIGHT)
        label.update(text="<br>".join(map(plain, lines)), font={"size": size})
        layout["margin"][side] += room
        layout["height"] += room
    # Both hang from the top edge, so that a legend of many lines pushes the plot down instead.
    below_title = TITLE_TOP + (1 + layout["title"]["text"].count("<br>")) * TITLE_SIZE * LINE_HEIGHT
    layout["title"].update(y=1 - TITLE_TOP / layout["height"], pad={})
    layout["legend"].update(yref="container", yanchor="top", y=1 - below_title / layout["height"])
    return figure


def _drawn(figure: dict[str, Any], **options: Any) -> bytes:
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
