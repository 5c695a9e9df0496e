"""A real Streamlit server on loopback and a real browser, for browser tests and benchmarks."""

import os
import socket
import subprocess
import sys
import time
import urllib.request
from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from pathlib import Path

from playwright.sync_api import Browser, Page, sync_playwright

from tests.chromium import QUIET_BROWSER, chromium_path

ROOT = Path(__file__).parents[1]
LAPTOP = {"width": 1366, "height": 768}
START_SECONDS = 120


@dataclass(frozen=True)
class Server:
    url: str
    pid: int


@contextmanager
def chromium() -> Iterator[Browser]:
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium_path(), args=QUIET_BROWSER)
        yield browser
        browser.close()


def streamlit_run(script: Path) -> list[str]:
    return [sys.executable, "-m", "streamlit", "run", str(script)]


@contextmanager
def serve(
    command: Sequence[str] = (), folder: Path = ROOT, environment: Mapping[str, str] | None = None
) -> Iterator[Server]:
    """Runs a command that takes Streamlit's flags; by default, `streamlit run app.py`."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    flags = (
        f"--server.address 127.0.0.1 --server.port {port} --server.headless true "
        "--browser.gatherUsageStats false"
    )
    process = subprocess.Popen(
        [*(command or streamlit_run(ROOT / "app.py")), *flags.split()],
        cwd=folder,
        env={**os.environ, **(environment or {})},
        stdout=subprocess.DEVNULL,
    )
    try:
        url = f"http://127.0.0.1:{port}"
        _await_health(url, process)
        yield Server(url, process.pid)
    finally:
        process.kill()
        process.wait()


def serve_checkout(folder: Path, **environment: str) -> AbstractContextManager[Server]:
    """The app of any checkout, such as an earlier release's, with this one's libraries."""
    command = streamlit_run(folder / "app.py")
    return serve(command, folder, {"PYTHONPATH": str(folder), **environment})


def _await_health(url: str, process: subprocess.Popen[bytes]) -> None:
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    deadline = time.monotonic() + START_SECONDS
    while process.poll() is None and time.monotonic() < deadline:
        try:
            direct.open(f"{url}/_stcore/health", timeout=5).close()
        except OSError:
            time.sleep(0.02)
        else:
            return
    raise RuntimeError("The server did not start.")


def settle(page: Page, seconds: float = 90) -> None:
    """Waits until the app has been idle for a moment, with every chart drawn."""
    page.evaluate("window.idleSince = null")
    page.wait_for_function(
        """() => {
          const state = document.querySelector("[data-testid=stApp]")?.dataset.testScriptState;
          const busy = `[data-testid=stProgress], [data-testid=stSkeleton], .gbviz-behind,
            .gbviz[aria-busy=true],
            [class*=st-key-chart-]:not(:has(.main-svg)),
            [data-testid=stBidiComponentRegular]:not(
              :has(.gbviz, input), .st-key-answer *, .st-key-relay *)`;
          const reports = [...(window.gbvizReports?.values() ?? [])];
          const isUp = state === "notRunning" && reports.every((each) => each.isAnswered) &&
            document.querySelector("[data-testid=stSidebarUserContent] button");
          if (!isUp || document.querySelector(busy)) window.idleSince = null;
          else return performance.now() - (window.idleSince ??= performance.now()) > 450;
        }""",
        polling=50,
        timeout=1000 * seconds,
    )
