import pytest

from gbviz.ui import limits


@pytest.fixture(autouse=True)
def short_verdicts(monkeypatch):
    """These tests are about the pages. tests/studies runs the verdict at its full length."""
    monkeypatch.setattr(limits, "MAX_ROUNDS", 15)
