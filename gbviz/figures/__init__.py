"""Every chart of the app, as a plotly figure. Results in, figures out: nothing here fits.

The functions of this module are public. Its submodules are not.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from gbviz.figures.public import *  # noqa: F403

__all__ = [  # noqa: F405
    "contact_sheet", "delta_map", "effects", "ensembles", "gains", "inside", "losses", "maps",
    "rounds", "row", "run", "scores", "stopping", "suspects", "sweep", "targets", "tree",
]  # fmt: skip


def __getattr__(name: str) -> Any:
    """Loads on first use, so that the app can send the player before it imports any study."""
    if name in __all__:
        return getattr(import_module("gbviz.figures.public"), name)
    raise AttributeError(f"module 'gbviz.figures' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
