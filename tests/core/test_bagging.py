from itertools import islice

import numpy as np

from gbviz.core.bagging import bag
from gbviz.core.binning import Binned, Binning
from gbviz.core.tree import TreeGrower


def test_the_average_of_resampled_trees_beats_each_of_them():
    rng = np.random.default_rng(0)
    X = rng.uniform(0, 6, (300, 1))
    truth = np.sin(X[:, 0])
    binning = Binning.fit(X, None)
    grower = TreeGrower(Binned(binning, binning.columns(X)), None, 3)
    trees = list(islice(bag(grower, truth + rng.normal(0, 0.5, 300), rng), 30))
    predictions = np.array([tree.predict(grower.columns) for tree in trees])

    assert {tree.nodes["weight"][0] for tree in trees} == {300}
    assert len(np.unique(predictions, axis=0)) == 30
    errors = np.mean((predictions - truth) ** 2, axis=1)
    assert np.mean((predictions.mean(axis=0) - truth) ** 2) < 0.8 * errors.min()
