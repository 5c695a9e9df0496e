import sys

import pytest


@pytest.fixture(autouse=True)
def restore_main(monkeypatch):
    """Streamlit leaves the app as __main__, and a process spawned by a later test would run it."""
    monkeypatch.setitem(sys.modules, "__main__", sys.modules["__main__"])
