"""Dragging a slider in Chromium, in this checkout and in another one to compare with."""

import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from playwright.sync_api import Page

from benchmarks.browser import ROOT, Server, serve_checkout, settle
from benchmarks.paint import our_track

DRAG_SECONDS = 3

# The hand is in the page, so that its pace owes nothing to this process. It is always one step
# ahead of the fit, and never turns back to a step that is cached.
_DRAG = """async ([input, stride, seconds]) => {
  const { player } = document.querySelector(".gbviz"), shown = [];
  const move = (at) => { input.value = at; input.dispatchEvent(new Event("input")); };
  const answer = () => new Promise((on) => addEventListener("gbviz-answer", on, { once: true }));
  const patience = new Promise((on) => setTimeout(on, 1000 * seconds));
  const load = player.load;
  player.load = (...chart) => {
    load.apply(player, chart);
    requestAnimationFrame((frame) => shown.at(-1) === frame || shown.push(frame));
  };
  input.dispatchEvent(new Event("pointerdown"));
  move(stride);
  for (let at = 2 * stride; at <= input.max; at += stride) {
    move(at);
    if (!(await Promise.race([answer(), patience]))) break;
  }
  player.load = load;
  input.dispatchEvent(new Event("mouseup"));
  return shown.length < 2 ? 0 : (1000 * (shown.length - 1)) / (shown.at(-1) - shown[0]);
}"""


def charts_a_second(page: Page, url: str, slider: str, stride: int = 1) -> float:
    """How many are painted during a drag. Give each drag a seed of its own, against the cache."""
    page.goto(url)
    settle(page)
    if not our_track(page, slider).count():
        page.get_by_text("Size, noise and bad labels").click()
        settle(page)
    track = our_track(page, slider).element_handle()
    rate: float = page.evaluate(_DRAG, [track, stride, DRAG_SECONDS])
    return rate


@contextmanager
def checkouts() -> Iterator[list[Server]]:
    """A server for this checkout, and one for the folder on the command line, if any."""
    with ExitStack() as stack:
        folders = [ROOT, *map(Path, sys.argv[1:2])]
        yield [stack.enter_context(serve_checkout(folder.resolve())) for folder in folders]


def compared(name: str, form: str, values: list[float]) -> list[str]:
    """A table's row: this checkout, the other, and their ratio."""
    own, other = values[0], values[1] if len(values) > 1 else None
    if not other:
        return [name, form.format(own), "" if other is None else "none", ""]
    return [name, form.format(own), form.format(other), f"{own / other:.2f}×"]


HEADER = ["Work", "This checkout", "The other", "Ratio"]
