"""What a split on a column with many categories gains by chance. The method is gbviz's own.

The more categories there are to choose from, the better some subset of them fits the noise. So a
split must gain the noise's variance for every category in its node but one, much as Mallows' Cp
charges for each parameter.
"""

import numpy as np

from gbviz.arrays import Floats, Ints
from gbviz.core.kernels.categories import within_categories

# A column with no more than this is not charged: its best subset gains about as much by chance as
# a number's best cut does.
FEW_CATEGORIES = 10


def noise_variances(
    columns: Ints, features: list[int], negative_gradient: Floats, weight: Floats, hessian: Floats
) -> Floats:
    """Returns the noise's variance for each of these features, and 0 for the others."""
    variances = np.zeros(len(columns))
    for feature in features:
        variances[feature] = _noise_variance(columns[feature], negative_gradient, hessian, weight)
    return variances


def _noise_variance(
    codes: Ints, negative_gradient: Floats, hessian: Floats, weight: Floats
) -> float:
    """The variance of the gradients within categories, in the units of a gain, G² / H.

    It is infinite if no category has two rows, since signal and noise then look alike.
    """
    squares, degrees_of_freedom, total = within_categories(
        codes, negative_gradient, hessian, weight
    )
    return squares / degrees_of_freedom if degrees_of_freedom > 1e-9 * total else np.inf
