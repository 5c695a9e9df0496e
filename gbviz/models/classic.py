"""XGBoost as the classic Huber experiment ran it: the raw target, and the defaults of its day."""

import xgboost

from gbviz.arrays import Floats
from gbviz.models.settings import Settings
from gbviz.models.xgboost_parameters import tree_parameters


def classic_predictions(settings: Settings, X: Floats, y: Floats, X_new: Floats) -> Floats:
    """Fits XGBoost as the classic Huber experiment did, and returns its predictions for `X_new`.

    Squared error is built in. Pseudo-Huber is a custom objective with its exact Hessian.
    """
    parameters = dict(tree_parameters(settings), tree_method="exact", base_score=0.5, nthread=1)
    loss = settings.make_loss()

    def exact(scores: Floats, _: xgboost.DMatrix) -> tuple[Floats, Floats]:
        """Returns the gradient and the exact Hessian, as XGBoost's custom objective."""
        return -loss.negative_gradient(y, scores), loss.hessian(y, scores)

    matrix, custom = xgboost.DMatrix(X, label=y, nthread=1), None if loss.hessian_is_one else exact
    booster = xgboost.train(parameters, matrix, settings.n_estimators, obj=custom)
    return booster.predict(xgboost.DMatrix(X_new, nthread=1)).astype(float)
