"""XGBoost as the classic Huber experiment ran it: the raw target, and the defaults of its day."""

import xgboost

from gbviz.arrays import Floats
from gbviz.models.objective import tree_parameters
from gbviz.models.settings import Settings


def classic_predictions(settings: Settings, X: Floats, y: Floats, X_new: Floats) -> Floats:
    """Squared error is built in. Pseudo-Huber is a custom objective with its exact curvature."""
    parameters = dict(tree_parameters(settings), tree_method="exact", base_score=0.5, nthread=1)
    loss = settings.make_loss()

    def exact(scores: Floats, _: xgboost.DMatrix) -> tuple[Floats, Floats]:
        return -loss.negative_gradient(y, scores), loss.hessian(y, scores)

    matrix, custom = xgboost.DMatrix(X, label=y, nthread=1), None if loss.xgboost_matches else exact
    booster = xgboost.train(parameters, matrix, settings.n_estimators, obj=custom)
    return booster.predict(xgboost.DMatrix(X_new, nthread=1)).astype(float)
