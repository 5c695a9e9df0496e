"""What a split on a column with many categories gains by chance. The method is gbviz's own.

The more categories there are to choose from, the better some subset of them fits the noise. So a
split must gain the noise's variance for every category in its node but one, much as Mallows' Cp
charges for each parameter.
"""

import numpy as np

from gbviz.arrays import Floats, Ints
from gbviz.core import weights

# A column with no more than this is not charged: its best subset gains about as much by chance as
# a number's best cut does.
FEW_CATEGORIES = 10


def noise_variance(
    codes: Ints, negative_gradient: Floats, hessian: Floats, weight: Floats
) -> float:
    """The variance of the gradients within categories, in the units of a gain, G² / H.

    It is infinite if no category has two rows, since signal and noise then look alike.
    """
    weight = weights.counts(weight, len(codes))
    g, h = weight * negative_gradient, weight * weights.counts(hessian, len(codes))
    G, H = np.bincount(codes, g)[codes], np.bincount(codes, h)[codes]
    share = np.divide(h, H, out=np.zeros(len(h)), where=H > 0)
    # Each category's mean takes up one of its rows.
    degrees_of_freedom = h @ (1 - share)
    if degrees_of_freedom <= 1e-9 * h.sum():
        return np.inf
    return float(np.square(g - share * G).sum() / degrees_of_freedom)
