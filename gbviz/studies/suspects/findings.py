"""What the search for suspects returns, for any kind of target."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from gbviz.arrays import Floats, Mask
from gbviz.studies.suspects.causes import Cause


class Findings(NamedTuple):
    """What a search has found out about each row, and the causes that suspects share."""

    expected: Floats
    residual: Floats
    score: Floats
    mistake: Mask  # where the evidence says that the label is wrong
    hint: NDArray[np.object_]
    causes: list[Cause]
    importances: pd.Series  # of the features, by name
