"""XGBoost's built-in pseudo-Huber as it comes: the raw target, and its own δ and start."""

import numpy as np
import xgboost

from gbviz.arrays import Floats
from gbviz.core.kernels import MISSING
from gbviz.core.losses import PseudoHuber
from gbviz.models.examples import Examples
from gbviz.models.settings import Settings
from gbviz.models.xgboost_parameters import OBJECTIVE_NAMES, tree_parameters

LARGEST = float(np.finfo(np.float32).max)  # XGBoost refuses a label beyond it


def stock_predictions(settings: Settings, train: Examples, new: Examples) -> Floats:
    """Fits XGBoost's built-in pseudo-Huber with its defaults, and predicts the `new` rows.

    It gets the bins that our engines get, so that only the loss and its handling differ.
    """
    encoder, binned = train.binned(settings)
    types = ["c" if categorical else "q" for categorical in encoder.categorical]
    fitted, asked = (
        xgboost.DMatrix(each.T, missing=MISSING, feature_types=types, nthread=1)
        for each in (
            binned.columns,
            binned.binning.columns(encoder.recode(new.values, new.encoder)),
        )
    )
    fitted.set_label(train.y.clip(-LARGEST, LARGEST))
    chosen = {"subsample": settings.subsample, "seed": settings.random_state or 0, "nthread": 1}
    parameters = {
        "objective": OBJECTIVE_NAMES[PseudoHuber.name],
        **tree_parameters(settings),
        **chosen,
    }
    del parameters["min_child_weight"]  # it would not count rows, and could stop every split
    return xgboost.train(parameters, fitted, settings.n_estimators).predict(asked).astype(float)
