import os
from pathlib import Path

import pytest
from hypothesis import settings

# Tests run side by side, and the libraries' idle threads would spin on each other's cores.
os.environ.setdefault("OMP_NUM_THREADS", "1")

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared_tables():
    """The folder of real public tables, which is kept beside the repository and not in it."""
    folder = Path(__file__).parents[2] / "shared" / "tables"
    if not folder.is_dir():
        pytest.skip("the real tables are not in ../shared/tables")
    return folder
