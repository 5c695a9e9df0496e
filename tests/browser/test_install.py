import shutil
import subprocess
import sys

from tests.browser.screen import round_control, series, visit
from tests.serving import ROOT, serve


def test_a_wheel_runs_anywhere_with_its_theme_and_its_scripts(page, tmp_path):
    source, site = tmp_path / "source", tmp_path / "site"
    shutil.copytree(ROOT / "gbviz", source / "gbviz", ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "requirements.txt", "README.md"):
        shutil.copy(ROOT / name, source)
    pip = [sys.executable, "-m", "pip", "install", "--quiet", "--no-deps", "--no-build-isolation"]
    subprocess.run([*pip, "--target", site, source], check=True)

    def files(folder):
        return {
            path.relative_to(folder)
            for path in folder.rglob("*.*")
            if "__pycache__" not in path.parts
        }

    assert files(source / "gbviz") - files(site / "gbviz") == set()
    command = [sys.executable, "-m", "gbviz", "app"]
    with serve(command, site, {"NUMBA_DISABLE_JIT": "1"}) as server:
        visit(page, server.url)
        round_control(page).fill("1")
        assert len(set(series(page, "Prediction"))) == 2
        colour = "getComputedStyle(document.querySelector('.gbviz-play')).backgroundColor"
        assert page.evaluate(colour) == "rgb(42, 114, 197)"


def test_both_launchers_have_the_same_configuration():
    first, second = (folder / ".streamlit/config.toml" for folder in (ROOT, ROOT / "gbviz/ui"))
    assert first.read_bytes() == second.read_bytes()
