"""Every chart of the app, as a plotly figure. Results in, figures out: nothing here fits.

The functions of this module are public. Its submodules are not.
"""

from gbviz.figures.public import (
    contact_sheet,
    delta_map,
    ensembles,
    gains,
    inside,
    losses,
    maps,
    rounds,
    row,
    run,
    scores,
    stopping,
    suspects,
    sweep,
    targets,
    tree,
)

__all__ = [
    "contact_sheet",
    "delta_map",
    "ensembles",
    "gains",
    "inside",
    "losses",
    "maps",
    "rounds",
    "row",
    "run",
    "scores",
    "stopping",
    "suspects",
    "sweep",
    "targets",
    "tree",
]
