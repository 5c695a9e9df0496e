"""The static site's story in Chromium: how soon it is up, how fast a drag paints, and axe-core."""

import statistics
import threading
from collections import Counter
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from tempfile import TemporaryDirectory

from playwright.sync_api import Browser

from gbviz.export.demo import write_story
from gbviz.story import build, text
from gbviz.studies.progress import finish
from tests.serving import LAPTOP, ROOT, chromium

NETWORK = {"offline": False, "latency": 40, "downloadThroughput": 1.25e6, "uploadThroughput": 1e6}
VISITS, MOVES = 5, 40
STEPS = [step for index in range(len(text.chapters())) for step in build.chapter(index)]
# From a pointer's move, through the script, to the end of the frame that paints it.
TIME_MOVES = """() => {
  window.times = [];
  addEventListener("pointermove", () => {
    const began = performance.now(), channel = new MessageChannel();
    channel.port1.onmessage = () => times.push(performance.now() - began);
    requestAnimationFrame(() => channel.port2.postMessage(0));
  }, true);
}"""


class QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, *_: object) -> None:
        pass


def loading(browser: Browser, url: str) -> None:
    shown, touched = [], []
    for _ in range(VISITS):
        with browser.new_context(viewport=LAPTOP) as context:
            page = context.new_page()
            session = context.new_cdp_session(page)
            session.send("Network.enable")
            session.send("Network.emulateNetworkConditions", NETWORK)
            page.goto(url, wait_until="commit")
            page.locator(".drawing .dots").wait_for()
            painted = "new Promise(done => requestAnimationFrame(() => done(performance.now())))"
            shown.append(page.evaluate(painted))
            page.keyboard.press("ArrowRight")
            page.wait_for_function("location.search === '?step=2'")
            touched.append(page.evaluate(painted))
    for name, times in {"First step shown": shown, "First key answered": touched}.items():
        print(f"{name}: median {statistics.median(times):.0f} ms, worst {max(times):.0f} ms")


def dragging(browser: Browser, url: str) -> None:
    page, times, work = browser.new_page(viewport=LAPTOP), [], []
    session = page.context.new_cdp_session(page)
    session.send("Performance.enable", {"timeDomain": "threadTicks"})

    def cpu_seconds() -> float:
        metrics = session.send("Performance.getMetrics")["metrics"]
        return next(each["value"] for each in metrics if each["name"] == "TaskDuration")

    for number, step in enumerate(STEPS, 1):
        if step["drag"]:
            page.goto(f"{url}?step={number}")
            page.locator(".drawing path").first.wait_for(state="attached")
            page.mouse.move(600, 560)
            page.mouse.down()
            page.evaluate(TIME_MOVES)
            before = cpu_seconds()
            page.mouse.move(1280, 180, steps=MOVES)
            work.append(1000 * (cpu_seconds() - before) / MOVES)
            page.mouse.up()
            times += page.evaluate("times")
    percentiles = statistics.quantiles(times, n=100)
    print(
        f"Drag to paint, {len(times)} moves: median {percentiles[49]:.1f} ms, "
        f"95th percentile {percentiles[94]:.1f} ms, worst {max(times):.1f} ms. "
        f"The page's CPU time for a move, in the heaviest step: {max(work):.1f} ms"
    )


def accessibility(browser: Browser, url: str) -> None:
    found = Counter[str]()
    for scheme in ("light", "dark"):
        page = browser.new_page(viewport=LAPTOP, color_scheme=scheme, reduced_motion="reduce")
        page.goto(url)
        page.add_script_tag(path=ROOT / "node_modules/axe-core/axe.min.js")
        for number in range(1, len(STEPS) + 1):
            page.wait_for_function(f"location.search === '?step={number}'")
            for each in page.evaluate("axe.run().then(results => results.violations)"):
                found.update(f"{scheme}, {each['id']}: {node['html']}" for node in each["nodes"])
            page.keyboard.press("ArrowRight")
    print(
        f"axe-core, {len(STEPS)} steps in both themes: {found.total()} findings", *found, sep="\n"
    )


if __name__ == "__main__":
    with TemporaryDirectory() as root, chromium() as browser:
        (site := Path(root, "some", "path")).mkdir(parents=True)
        finish(write_story(site))
        server = ThreadingHTTPServer(("127.0.0.1", 0), partial(QuietHandler, directory=root))
        threading.Thread(target=server.serve_forever, daemon=True).start()
        print(f"Front page: {(site / 'index.html').stat().st_size / 1000:.0f} kB, uncompressed")
        for measure in (loading, dragging, accessibility):
            measure(browser, f"http://127.0.0.1:{server.server_port}/some/path/")
