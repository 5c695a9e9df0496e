import os
from urllib.parse import urlsplit

import pytest

from tests.serving import LAPTOP, chromium, chromium_path, serve


@pytest.fixture(scope="module")
def browser():
    if chromium_path() is None:
        if os.environ.get("CI"):
            pytest.fail("CI must run the browser tests, and there is no Chromium on the PATH.")
        pytest.skip("there is no Chromium on the PATH")
    with chromium() as running:
        yield running


@pytest.fixture(scope="session")
def server():
    with serve() as running:
        yield running.url


@pytest.fixture
def new_page(browser):
    """Opens pages that share nothing. A script error or a request elsewhere fails the test."""
    contexts, faults = [], []

    def check(request):
        if urlsplit(request.url).hostname not in (None, "127.0.0.1"):
            faults.append(f"a request to {request.url}")

    def open_page(**options):
        context = browser.new_context(**{"viewport": LAPTOP, "reduced_motion": "reduce"} | options)
        context.set_default_timeout(60_000)
        context.on("request", check)
        context.on("weberror", lambda event: faults.append(str(event.error)))
        contexts.append(context)
        return context.new_page()

    yield open_page
    for context in contexts:
        context.close()
    assert not faults


@pytest.fixture
def page(new_page):
    return new_page()
