"""The scatter of the gradients within categories."""

import numpy as np

from gbviz.arrays import Floats, Ints
from gbviz.core.kernels import kernel


@kernel
def within_categories(
    codes: Ints, negative_gradient: Floats, hessian: Floats, weight: Floats
) -> tuple[float, float, float]:
    """Returns the sum of squares within categories, its degrees of freedom, and the total Hessian.

    An empty `hessian` or `weight` is 1 for every row.
    """
    G, H = np.zeros((2, int(codes.max()) + 1))
    g, h = np.empty((2, len(codes)))
    for row in range(len(codes)):
        row_weight = weight[row] if len(weight) else 1.0
        g[row] = row_weight * negative_gradient[row]
        h[row] = row_weight * (hessian[row] if len(hessian) else 1.0)
        G[codes[row]] += g[row]
        H[codes[row]] += h[row]
    squares = degrees_of_freedom = 0.0
    for row in range(len(codes)):
        share = h[row] / H[codes[row]] if H[codes[row]] > 0 else 0.0
        squares += (g[row] - share * G[codes[row]]) ** 2
        degrees_of_freedom += h[row] * (1 - share)  # each category's mean takes up one of its rows
    return squares, degrees_of_freedom, H.sum()
