"""What the pages do with their jobs."""

import os
import threading
import time
from dataclasses import replace

import pytest
from streamlit.delta_generator import DeltaGenerator

from gbviz.errors import InputError
from gbviz.scenes import limits
from gbviz.scenes.scene import Scene
from gbviz.studies.progress import finish
from gbviz.studies.sweep.plan import Sweep
from gbviz.ui import results, tasks
from gbviz.ui.runtime import cache, jobs, work, workers
from tests.ui import driver
from tests.ui.driver import charts, fill_in, go_to, open_app, texts

SMALL = {"rounds": 2, "upto": 15, "repeats": 2}


@pytest.fixture
def held(monkeypatch, in_process):
    """A sweep's second repeat waits for this event, and `open_app` makes one run."""
    event, real = threading.Event(), Sweep.score

    def score(sweep, cell):
        assert not cell.repeat or event.wait(30)
        return real(sweep, cell)

    monkeypatch.setattr(Sweep, "score", score)
    monkeypatch.setattr(driver, "fill_in", lambda app: app)
    yield event
    event.set()


def test_whole_curves_come_first_and_the_job_ends_with_the_visit(held):
    app = open_app("outliers", seed=80, **SMALL)
    assert "Unfinished" in charts(app)[0]["caption"]
    *_, job = jobs.QUEUE._jobs.values()
    go_to(app, "rounds")
    assert job not in jobs.QUEUE._jobs.values()


def test_a_late_failure_reaches_the_page(held, monkeypatch):
    app = open_app("outliers", seed=81, **SMALL)

    def refuse(sweep, cell):
        raise InputError("Too large.")

    monkeypatch.setattr(Sweep, "fit", refuse)
    held.set()
    assert texts(fill_in(app).error) == "Too large."


def test_a_finished_sweep_leaves_no_progress_bar():
    assert not open_app("outliers", seed=86, **SMALL).get("progress")


def test_a_killed_worker_costs_a_message_and_a_retry(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(tasks, "packed_ensembles", lambda *_, **__: os._exit(1))
        app = open_app("bagging", data="tips", seed=88, rounds=2)
    assert texts(app.error) == workers.KILLED
    next(each for each in app.button if each.label == "Try again").click().run()
    assert charts(app)
    assert not app.error


def test_a_sweep_in_the_workers_equals_one_in_this_process():
    link = {"seed": 82, "subsample": 0.5, "rounds": 8, "upto": 10, "repeats": 2}
    open_app("outliers", **link)
    scene = Scene.of(link)
    sweep, kept = scene.sweep(scene.built_in()), cache.SHARED
    scores = {cell: kept.get((sweep.dataset.digest, cell)) for cell in sweep.cells()}
    assert sweep.table(scores).equals(finish(sweep.run()))


def test_a_full_queue_says_so_and_can_be_tried_again(monkeypatch):
    monkeypatch.setenv("GBVIZ_PUBLIC", "1")
    with monkeypatch.context() as patch:
        patch.setattr(limits, "PUBLIC", replace(limits.PUBLIC, queue=0))
        app = open_app("bagging", seed=83, rounds=2)
    assert "busy" in texts(app.error)
    assert not charts(app)
    next(each for each in app.button if each.label == "Try again").click().run()
    assert charts(app)


def test_a_visitor_who_waits_sees_their_place(monkeypatch, in_process):
    queue, shown = jobs.Queue([workers.Worker()]), []

    def others():
        while not shown:
            time.sleep(0.005)
            yield 0

    monkeypatch.setattr(work, "QUEUE", queue)
    monkeypatch.setattr(jobs, "LEASE_SECONDS", 60)
    monkeypatch.setattr(DeltaGenerator, "progress", lambda _, share, label: shown.append(label))
    queue.ask("another", jobs.Job(cache.SHARED, {"theirs": others}), 2)
    assert charts(open_app("bagging", seed=84, rounds=2))
    assert shown[0].endswith("waiting, number 1 in the queue")


def test_a_verdict_is_not_shared_between_visitors_with_different_limits(monkeypatch):
    monkeypatch.setattr(limits, "PUBLIC", replace(limits.PUBLIC, rounds=2))
    stops = []
    for is_public in "01":
        monkeypatch.setenv("GBVIZ_PUBLIC", is_public)
        stops.append(charts(open_app("data", data="sine", rows=40, seed=89))[1]["finding"])
    assert "after 6 rounds" in stops[0]
    assert "after 2 rounds" in stops[1]


def test_provisional_lines_show_once_each_and_give_way_to_the_verdict(monkeypatch, in_process):
    real, markdown, marked = results.verdict_study, DeltaGenerator.markdown, []

    def one_draft(*arguments):
        verdict = yield from real(*arguments[:-1])
        arguments[-1](replace(verdict, is_provisional=True))
        yield 0.9
        deadline = time.monotonic() + 30
        while not marked and time.monotonic() < deadline:
            time.sleep(0.1)
        return verdict

    def noted(place, body, **options):
        marked.extend([body] * ("Provisional" in body))
        return markdown(place, body, **options)

    monkeypatch.setattr(results, "verdict_study", one_draft)
    monkeypatch.setattr(DeltaGenerator, "markdown", noted)
    page = texts(open_app("data", data="sine", rows=40, seed=85).markdown)
    assert len(marked) == 3
    assert "Provisional" not in page
