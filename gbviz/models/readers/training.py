"""What a model's file does not hold, and how the user is asked for it."""

import math
from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from gbviz.data.arguments import several
from gbviz.errors import InputError

# One wording serves the app, the command line and Python.
SET_LOSS = "Set Loss of the model (--loss, loss=)"
SET_MISSING = "Set Missing in training (--missing, missing=)"
SET_BASE_MARGIN = "Set Base margin (--base-margin, base_margin=)"
SET_CLASSES = "Set Class order (--classes, classes=)"
GIVE_CODES = (
    "In Python, give the column the categorical type that it had in training. In a file, write "
    "its codes, which count from 0 in that type's order."
)


@dataclass(frozen=True)
class Training:
    """What the user says of how a model was trained, because its file does not."""

    loss: str | None = None
    missing: float | None = None  # the number that stood for a missing value
    classes: tuple[Any, ...] = ()  # in the order of the model's numbers for them

    @classmethod
    def of(cls, loss: Any = None, missing: Any = None, classes: Any = None) -> "Training":
        """Checks a caller's `loss`, `missing` and `classes`, and returns them as a `Training`."""
        if not (loss is None or isinstance(loss, str)):
            raise InputError(f"loss must be the name of a loss, or a formula, not {loss!r}.")
        if not (missing is None or isinstance(missing, Real)):
            raise InputError(f"{SET_MISSING} to one number, such as -999, not {missing!r}.")
        names = pd.Series(() if classes is None else list(several(classes)), dtype=object)
        if isinstance(classes, set | dict) or names.map(str).duplicated().any():
            raise InputError(f"{SET_CLASSES} to a list that names each class once.")
        labels = (name.item() if isinstance(name, np.generic) else name for name in names)
        return cls(
            loss, None if missing is None or math.isnan(missing) else float(missing), tuple(labels)
        )
