"""Compiles the kernels for the kinds of table that the tests use."""

import numpy as np
import pandas as pd

from gbviz.models.fitting import fit
from gbviz.models.settings import Settings

if __name__ == "__main__":
    X = pd.DataFrame({"x": np.arange(40.0), "kind": ["a", "b"] * 20})
    for table in (X, X[["x"]]):
        fit(Settings("huber", n_estimators=1), table, X["x"] ** 8).predict(table)
        fit(Settings("poisson", n_estimators=1), table, X["x"])
