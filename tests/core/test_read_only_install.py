import os
import shutil
import subprocess
import sys
from pathlib import Path

import gbviz

SCRIPT = """
import numpy as np, gbviz
from gbviz.models.fitting import fit
from gbviz.models.settings import Settings
X = np.arange(20.0)[:, None]
model = fit(Settings(n_estimators=1, learning_rate=1), X, X[:, 0] >= 10)
print(gbviz.__file__, *model.predict(X)[[0, -1]].round(6), sep="\\n")
"""


def test_a_fit_needs_no_place_for_a_cache(tmp_path):
    # A file in a folder's place stops even root, whom permissions would not.
    package = tmp_path / "gbviz"
    ignore = shutil.ignore_patterns("__pycache__")
    shutil.copytree(Path(gbviz.__file__).parent, package, ignore=ignore)
    for folder in ("core", "core/kernels"):
        (package / folder / "__pycache__").touch()
    home = tmp_path / "home"
    home.touch()
    env = {**os.environ, "HOME": str(home), "XDG_CACHE_HOME": str(home), "NUMBA_CACHE_DIR": ""}

    run = subprocess.run(
        [sys.executable, "-c", SCRIPT], cwd=tmp_path, env=env, capture_output=True, text=True
    )

    assert run.returncode == 0, run.stderr
    source, low, high = run.stdout.splitlines()
    assert Path(source).parent == package
    assert (float(low), float(high)) == (0, 1)
    assert not list(tmp_path.rglob("*.nbi"))
