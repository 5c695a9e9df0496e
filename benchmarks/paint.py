"""Timing from a click to the next painted frame, inside the browser."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import Locator, Page

from tests.serving import ROOT, Server, serve, streamlit_run

REST_MILLISECONDS = 1500  # between clicks, so that each finds the page idle

# Both apps change the watched text in the same task in which they redraw the chart.
_WATCH = """([selector, unless]) => {
  const text = () => document.querySelector(selector)?.textContent;
  const before = text();
  window.painted = new Promise((resolve) => {
    const start = ({ timeStamp }) => {
      const check = () => {
        const isPending = !text() || text() === before || document.querySelector(unless);
        if (isPending) return requestAnimationFrame(check);
        setTimeout(() => resolve(performance.now() - timeStamp));
      };
      requestAnimationFrame(check);
    };
    window.addEventListener("pointerdown", start, { once: true, capture: true });
  });
}"""


def click_to_paint(
    page: Page, track: Locator, share: float, watched: str, unless: str = "none"
) -> float:
    """Milliseconds from a click on a slider's track until the watched text is painted anew.

    With `unless`, the time runs on for as long as something matches that selector.
    """
    box = track.bounding_box()
    assert box
    place = box["x"] + share * box["width"], box["y"] + box["height"] / 2
    page.bring_to_front()
    page.mouse.move(*place)
    page.evaluate(_WATCH, [watched, unless])
    page.mouse.click(*place)
    milliseconds: float = page.evaluate("window.painted")
    page.wait_for_timeout(REST_MILLISECONDS)
    return milliseconds


def our_track(page: Page, key: str) -> Locator:
    return page.locator(f".st-key-{key} input")


def streamlit_track(page: Page, key: str) -> Locator:
    return page.locator(f".st-key-{key} [role=group] > div").first


@contextmanager
def serve_plain() -> Iterator[Server]:
    """From an empty folder, so that it has Streamlit's default configuration."""
    command = streamlit_run(ROOT / "benchmarks" / "plain_app.py")
    with tempfile.TemporaryDirectory() as folder, serve(command, Path(folder)) as server:
        yield server
