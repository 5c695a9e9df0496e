"""Gradient boosting in plain NumPy. Read this file first, or paste it into a notebook.

X is a table of numbers with a row for each point, and y holds the points' labels. A loss comes in
as its negative gradient: the direction in which a prediction should move to lower the loss.

    start, trees = boost(X, y, lambda y, prediction: y - prediction)  # squared error
    predict(X, start, trees)
"""

import numpy as np


def boost(X, y, negative_gradient, rounds=50, learning_rate=1.0, fit_tree=None, **settings):
    """Returns the constant that the prediction starts from, and the trees to add to it."""
    fit_tree = fit_tree or friedman_tree
    start = best_step(y, 0.0, negative_gradient)  # under squared error, the mean of y
    prediction, trees = np.full(len(y), start), []
    for _ in range(rounds):
        tree = fit_tree(X, y, prediction, negative_gradient, **settings)
        prediction = prediction + learning_rate * predict_tree(X, tree)
        trees.append(tree)
    return start, trees


def predict(X, start, trees, learning_rate=1.0):
    """The start plus all the trees, at the learning rate with which they were fitted."""
    return start + learning_rate * sum((predict_tree(X, tree) for tree in trees), np.zeros(len(X)))


def friedman_tree(X, y, prediction, negative_gradient, depth=1, min_leaf=1):
    """One round's tree (Friedman, 2001). It groups points that have similar residuals."""
    residual = negative_gradient(y, prediction)  # under squared error, y - prediction

    def error(rows):
        return np.sum((residual[rows] - residual[rows].mean()) ** 2)

    def leaf_value(rows):  # under squared error, the mean of the leaf's residuals
        return best_step(y[rows], prediction[rows], negative_gradient)

    return grow(X, np.arange(len(y)), error, leaf_value, depth, min_leaf)


def grow(X, rows, error, leaf_value, depth, min_leaf):
    """Tries every split of these rows, keeps the one with the least error, and grows both sides."""
    least, best = error(rows), None
    for feature in range(X.shape[1] if depth > 0 else 0):
        column = X[rows, feature]
        values = np.unique(column)
        for threshold in (values[:-1] + values[1:]) / 2:
            left, right = rows[column < threshold], rows[column >= threshold]
            total = error(left) + error(right)
            if min(len(left), len(right)) >= min_leaf and total < least - 1e-9:  # not by rounding
                least, best = total, (feature, threshold, left, right)
    if best is None:
        return {"value": leaf_value(rows)}
    feature, threshold, *sides = best
    left, right = (grow(X, side, error, leaf_value, depth - 1, min_leaf) for side in sides)
    return {"feature": feature, "threshold": threshold, "left": left, "right": right}


def predict_tree(X, tree):
    """For each row of X, the value of the leaf that it ends in."""
    if "value" in tree:
        return np.full(len(X), tree["value"])
    goes_left = X[:, tree["feature"]] < tree["threshold"]
    return np.where(goes_left, predict_tree(X, tree["left"]), predict_tree(X, tree["right"]))


def best_step(y, prediction, negative_gradient):
    """The one number that, added to these predictions, makes their loss least."""
    high = np.abs(y - prediction).max() + 20  # the 20 leaves room for the log-odds of classes
    low = -high
    for _ in range(60):  # halve the range, and keep the half that lies downhill
        step = (low + high) / 2
        is_too_low = negative_gradient(y, prediction + step).sum() > 0
        low, high = (step, high) if is_too_low else (low, step)
    return step


def xgboost_tree(X, y, prediction, negative_gradient, hessian, l2=1, gamma=0, depth=1, min_leaf=1):
    """One round's tree as XGBoost grows it (Chen and Guestrin, 2016). Pass it as `fit_tree`."""
    g, h = negative_gradient(y, prediction), hessian(y, prediction)

    def error(rows):  # every leaf costs gamma, so a split must gain more than that
        return gamma - g[rows].sum() ** 2 / (h[rows].sum() + l2)

    def leaf_value(rows):  # Newton's step, which l2 shrinks
        return g[rows].sum() / (h[rows].sum() + l2)

    return grow(X, np.arange(len(y)), error, leaf_value, depth, min_leaf)
