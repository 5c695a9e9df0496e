"""Classes that form shapes in a plane. Each is an array [class, point, 2] of its rows' centres."""

import numpy as np

from gbviz.arrays import Floats

_ALONG = np.linspace(0, 1, 100)


def _arc(angle: Floats, radius: Floats | float = 1.0) -> Floats:
    return np.column_stack([radius * np.cos(angle), radius * np.sin(angle)])


def moons() -> Floats:
    half = _arc(np.pi * _ALONG)
    return np.array([half, [1, 0.5] - half])


def circles() -> Floats:
    return np.array([_arc(2 * np.pi * _ALONG, radius) for radius in (1, 0.45)])


def xor() -> Floats:
    square = np.dstack(np.meshgrid(*[np.linspace(0.15, 1, 7)] * 2)).reshape(-1, 2)
    return np.array([np.vstack([square * [1, side], square * [-1, -side]]) for side in (1, -1)])


def spiral() -> Floats:
    reach = 0.12 + 0.88 * np.sqrt(_ALONG)  # so that the rows lie as densely along the whole arm
    return np.array([_arc(3.3 * np.pi * reach + turn, reach) for turn in (0, np.pi)])


def blobs() -> Floats:
    return _arc(2 * np.pi * (np.arange(3) / 3 + 0.2))[:, None]
