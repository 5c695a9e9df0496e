"""XGBoost as the classic Huber experiment ran it: the raw target, and the defaults of its day."""

import xgboost

from gbviz.arrays import Floats
from gbviz.models.settings import Settings


def classic_predictions(settings: Settings, X: Floats, y: Floats, X_new: Floats) -> Floats:
    """Squared error is built in. Pseudo-Huber is a custom objective with its exact curvature."""
    parameters = {
        "tree_method": "exact",
        "base_score": 0.5,
        "learning_rate": settings.learning_rate,
        "max_depth": settings.max_depth,
        "min_child_weight": settings.min_samples_leaf,
        "nthread": 1,
    }
    loss = settings.make_loss()

    def objective(scores: Floats, _: xgboost.DMatrix) -> tuple[Floats, Floats]:
        return -loss.pull(y, scores), loss.curvature(y, scores)

    booster = xgboost.train(
        parameters,
        xgboost.DMatrix(X, label=y, nthread=1),
        settings.n_estimators,
        obj=None if loss.xgboost_matches else objective,
    )
    return booster.predict(xgboost.DMatrix(X_new, nthread=1)).astype(float)
