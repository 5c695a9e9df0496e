import pytest
from streamlit.components.v2 import manifest_scanner

from gbviz.scenes import limits
from gbviz.ui.runtime import workers


@pytest.fixture(autouse=True)
def short_verdicts(monkeypatch):
    """These tests are about the pages. tests/studies runs the verdict at its full length."""
    monkeypatch.setattr(limits, "MAX_ROUNDS", 6)


@pytest.fixture(autouse=True)
def no_search_for_components(monkeypatch):
    """Each AppTest would read every installed package's metadata. gbviz's components are inline."""
    monkeypatch.setattr(manifest_scanner, "scan_component_manifests", list)


@pytest.fixture
def in_process(monkeypatch):
    """Jobs stay in this process, where a test's patches reach them."""

    def step(worker, number, task):
        return workers.step(number, None if number in workers._studies else task)

    monkeypatch.setattr(workers.Worker, "step", step)
