"""Dragging a slider in Chromium, in this checkout and in another one to compare with."""

import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from playwright.sync_api import Page

from benchmarks.paint import our_track
from tests.serving import ROOT, Server, serve_checkout, settle

# The hand is in the page, so that its pace owes nothing to this process. It moves steadily, and
# never turns back to a step that is cached.
_DRAG = """async ([input, pause]) => {
  const { player } = document.querySelector(".gbviz"), load = player.load, shown = [];
  player.load = (...chart) => {
    load.apply(player, chart);
    requestAnimationFrame((frame) => shown.at(-1) === frame || shown.push(frame));
  };
  input.dispatchEvent(new Event("pointerdown"));
  for (let at = 0; at <= input.max; at++) {
    input.value = at;
    input.dispatchEvent(new Event("input"));
    await new Promise((on) => setTimeout(on, pause));
  }
  player.load = load;
  input.dispatchEvent(new Event("mouseup"));
  return shown.length < 2 ? 0 : (1000 * (shown.length - 1)) / (shown.at(-1) - shown[0]);
}"""


def charts_a_second(page: Page, url: str, slider: str, steps_a_second: float) -> float:
    """How many are painted during a drag. Give each drag a seed of its own, against the cache."""
    page.goto(url)
    settle(page)
    track = our_track(page, slider).element_handle()
    rate: float = page.evaluate(_DRAG, [track, 1000 / steps_a_second])
    settle(page)  # or its last fits would slow the next drag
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
