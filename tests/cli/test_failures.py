"""A full disk, a killed worker and SIGTERM."""

import os
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import psutil
import pytest
from click.testing import CliRunner

from gbviz.cli import main
from gbviz.studies.sweep.plan import Sweep

resource = pytest.importorskip("resource")  # not on Windows

SWEEP = ["sweep", "--data", "sine", "--engine", "gbviz", "--counts", "0,1", "--rounds", "2"]


@pytest.mark.parametrize("unbuffered", ["", "1"])
def test_a_result_that_does_not_fit_fails_in_one_line(tmp_path, unbuffered):
    with (tmp_path / "out.csv").open("wb") as out:
        result = subprocess.run(
            [sys.executable, "-B", "-m", "gbviz", "inspect", "-", "--format", "csv"],
            input=b"a,b\n" + b"1,2\n" * 100,
            stdout=out,
            stderr=subprocess.PIPE,
            cwd=Path(__file__).parents[2],
            env=os.environ | {"PYTHONUNBUFFERED": unbuffered},
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100)),
        )
    assert result.returncode == 2
    [line] = result.stderr.decode().splitlines()
    assert "standard output" in line


def test_a_killed_worker_fails_in_one_line(monkeypatch):
    monkeypatch.setattr(sys, "unraisablehook", sys.unraisablehook)
    monkeypatch.setattr(Sweep, "score", staticmethod(lambda _: os._exit(9)))
    result = CliRunner().invoke(main, [*SWEEP, "--jobs", "2"], catch_exceptions=False)
    assert result.exit_code == 2
    assert result.stderr.splitlines()[-1].startswith("Error: A worker was killed")


def test_sigterm_stops_the_workers(monkeypatch, tmp_path):
    command = os.getpid()

    def terminate_and_go_on(_):
        with suppress(FileExistsError):  # only the first worker signals
            (tmp_path / "signalled").symlink_to(str(os.getpid()))
            os.kill(command, signal.SIGTERM)
        time.sleep(60)

    monkeypatch.setattr(Sweep, "score", staticmethod(terminate_and_go_on))
    assert CliRunner().invoke(main, [*SWEEP, "--jobs", "2"]).exit_code == 1
    assert not psutil.pid_exists(int((tmp_path / "signalled").readlink().name))


def test_sigterm_leaves_no_draft(monkeypatch, tmp_path):
    monkeypatch.setattr(os, "fsync", lambda _: signal.raise_signal(signal.SIGTERM))
    result = CliRunner().invoke(main, [*SWEEP, "--figure", str(tmp_path / "chart.html")])
    assert (result.exit_code, result.stderr.split()[-1]) == (1, "Aborted!")
    assert not list(tmp_path.iterdir())
