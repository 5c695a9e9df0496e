"""Starting and refitting, beside a minimal Streamlit app, in a real browser."""

import tempfile
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager
from statistics import median

from playwright.sync_api import Browser

from benchmarks.browser import LAPTOP, Server, chromium, serve, settle
from benchmarks.paint import click_to_paint, serve_plain, streamlit_track
from benchmarks.timing import print_table

REPEATS = 3
SHARES = (
    0.1,
    0.8,
    0.3,
    0.9,
    0.2,
    0.7,
    0.4,
    0.6,
    0.5,
)  # each a new learning rate, so none is cached


def start(browser: Browser, server: AbstractContextManager[Server]) -> tuple[float, float]:
    """Seconds from the command to the first words on the page, and to the first chart."""
    page = browser.new_page(viewport=LAPTOP)
    began = time.perf_counter()
    with server as running:
        page.goto(running.url)
        page.wait_for_function("document.querySelector('[data-testid=stMain] p')", polling=20)
        words = time.perf_counter() - began
        page.wait_for_function("document.querySelector('.point')", polling=20, timeout=120_000)
        chart = time.perf_counter() - began
        page.close()
    return words, chart


def starts(browser: Browser) -> Iterator[list[str]]:
    plain, first, later = [], [], []
    for _ in range(REPEATS):
        with tempfile.TemporaryDirectory() as empty:
            plain.append(start(browser, serve_plain()))
            for times in (first, later):
                times.append(start(browser, serve(environment={"NUMBA_CACHE_DIR": empty})))
    peer = median(chart for _, chart in plain)
    for name, times in {
        "Very first start, to the message": [words for words, _ in first],
        "Very first start, to the chart": [chart for _, chart in first],
        "Later starts, to the chart": [chart for _, chart in later],
    }.items():
        yield [name, f"{median(times):.1f} s", f"{peer:.1f} s", f"{median(times) / peer:.2f}×"]


def refits(browser: Browser, name: str, unless: str = "none") -> list[str]:
    with serve() as app, serve_plain() as plain:
        ours, peer = (browser.new_page(viewport=LAPTOP) for _ in range(2))
        ours.goto(app.url)
        settle(ours)
        peer.goto(plain.url)
        peer.wait_for_selector(".gtitle")
        peer.wait_for_timeout(2000)
        times = [
            (
                click_to_paint(
                    ours, streamlit_track(ours, "rate"), share, ".gbviz-caption", unless
                ),
                click_to_paint(peer, streamlit_track(peer, "plain"), 0.9 * share, ".gtitle"),
            )
            for share in SHARES
        ]
        ours.close()
        peer.close()
    own, other = map(median, zip(*times, strict=True))
    return [
        name,
        f"{own:.0f} ms",
        f"{other:.0f} ms",
        f"{own / other:.2f}×",
    ]


def rows() -> Iterator[list[str]]:
    with chromium() as browser:
        yield refits(browser, "New learning rate, to the repainted fit")
        yield refits(browser, "The same, until plotly has redrawn the axes", ".gbviz-outdated")
        yield from starts(browser)


if __name__ == "__main__":
    print_table(["Work", "gbviz", "Minimal app", "Ratio"], rows())
