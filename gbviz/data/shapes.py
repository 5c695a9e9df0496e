"""Classes that form shapes in a plane. Each is an array [class, point, 2] of its rows' centres."""

import numpy as np

from gbviz.arrays import Floats

_ALONG = np.linspace(0, 1, 100)


def _arc(angle: Floats, radius: Floats | float = 1.0) -> Floats:
    """Returns the points at these angles and radii around the origin."""
    return np.column_stack([radius * np.cos(angle), radius * np.sin(angle)])


def moons() -> Floats:
    """Returns the centres of two half circles that hook into each other."""
    half = _arc(np.pi * _ALONG)
    return np.array([half, [1, 0.5] - half])


def circles() -> Floats:
    """Returns the centres of two classes, one in a ring round the other."""
    return np.array([_arc(2 * np.pi * _ALONG, radius) for radius in (1, 0.45)])


def xor() -> Floats:
    """Returns the centres of two classes that each fill two opposite quadrants."""
    square = np.dstack(np.meshgrid(*[np.linspace(0.15, 1, 7)] * 2)).reshape(-1, 2)
    return np.array([np.vstack([square * [1, side], square * [-1, -side]]) for side in (1, -1)])


def spiral() -> Floats:
    """Returns the centres of two arms of a spiral."""
    reach = 0.12 + 0.88 * np.sqrt(_ALONG)  # so that the rows lie as densely along the whole arm
    return np.array([_arc(3.3 * np.pi * reach + turn, reach) for turn in (0, np.pi)])


def blobs() -> Floats:
    """Returns the centres of three classes, one point each, evenly around a circle."""
    return _arc(2 * np.pi * (np.arange(3) / 3 + 0.2))[:, None]
