"""The line search for a loss of the residual whose minimum has no closed form."""

from collections.abc import Callable

import numpy as np

from gbviz.arrays import Floats, Ints
from gbviz.core.kernels.leaves import search_step, subtract_steps

MAX_STEPS = 200
TOLERANCE = 1e-11  # the search ends on a move this small, as a share of δ


def find_minima(
    derivative_at: Callable[[Floats], Floats],
    hessian_at: Callable[[Floats], Floats],
    r: Floats,
    weight: Floats,
    leaves: Ints,
    size: int,
    *,
    delta: float,
    convex: bool,
) -> Floats:
    """For each of `size` leaves, the minimum of Σ L(r − v) that lies downhill from v = 0."""
    # A long step could leap past every row, to where a bounded loss is flat.
    longest_step, growth = (2 * delta, 2.0) if convex else (delta / 2, 1.0)
    search = np.empty((4, size))
    search.T[:] = 0.0, -np.inf, np.inf, longest_step
    values: Floats = search[0]
    remaining = r.copy()
    for _ in range(MAX_STEPS):
        derivative, hessian = derivative_at(remaining), hessian_at(remaining)
        moved = search_step(derivative, hessian, weight, leaves, search, growth)
        if moved <= TOLERANCE * min(delta, 1.0):
            break
        subtract_steps(r, values, leaves, remaining)
    return values
