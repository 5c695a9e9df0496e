import os
import shlex
import shutil
import sys
from pathlib import Path

import pytest
from hypothesis import settings

from tests.chromium import QUIET_BROWSER, chromium_path

# Tests run side by side, and the libraries' idle threads would spin on each other's cores.
os.environ.setdefault("OMP_NUM_THREADS", "1")

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")

NO_TABLES = "the real tables are not in ../shared/tables"


def pytest_terminal_summary(terminalreporter):
    skipped = terminalreporter.stats.get("skipped", [])
    if count := sum(NO_TABLES in str(report.longrepr) for report in skipped):
        terminalreporter.write_sep("!", f"{count} cases did not run: {NO_TABLES}", yellow=True)


@pytest.fixture(scope="session")
def shared_tables():
    """The folder of real public tables, which is kept beside the repository and not in it."""
    folder = Path(__file__).parents[2] / "shared" / "tables"
    if not folder.is_dir():
        pytest.skip(NO_TABLES)
    return folder


@pytest.fixture
def chrome(tmp_path, monkeypatch):
    """kaleido takes no flags for its browser, so a launcher keeps it off the network."""
    pytest.importorskip("kaleido")
    if chromium_path() is None or shutil.which("sh") is None:
        pytest.skip("there is no Chromium on the PATH")
    launcher = tmp_path / "chrome"
    launcher.write_text(f'#!/bin/sh\nexec {shlex.join([chromium_path(), *QUIET_BROWSER])} "$@"\n')
    launcher.chmod(0o755)
    monkeypatch.setenv("BROWSER_PATH", str(launcher))


@pytest.fixture(autouse=True)
def restore_main(monkeypatch):
    """Streamlit leaves the app as __main__, and a process spawned by a later test would run it."""
    monkeypatch.setitem(sys.modules, "__main__", sys.modules["__main__"])
