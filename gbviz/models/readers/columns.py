"""From a caller's table to the features that a model's trees split on."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

import numpy as np
import pandas as pd

from gbviz.data.reading.wording import some_texts
from gbviz.errors import InputError
from gbviz.models.inputs import check_features
from gbviz.models.model import Origin

# LightGBM writes a space as an underscore, and the advised code spares XGBoost three marks.
RESPELLINGS = str.maketrans(" ", "_"), str.maketrans("[]<", "()_")


def matched(origin: Origin, X: Any, who: str = "model") -> pd.DataFrame:
    """The model's columns in its order: by name where both have names, or else by position."""
    X = check_features(X)
    table = pd.DataFrame(X, copy=False).rename(columns=str)
    if table.columns.has_duplicates:
        name = table.columns[table.columns.duplicated()][0]
        raise InputError(f"X has more than one column named {name!r}. Rename or drop the others.")
    if origin.names and isinstance(X, pd.DataFrame):
        own = {str(name).translate(way): name for way in (*RESPELLINGS, {}) for name in table}
        if lacking := [name for name in origin.names if name not in own]:
            raise InputError(f"The table lacks columns of the {who}'s: {some_texts(lacking, 10)}.")
        table = table[[own[name] for name in origin.names]]
    if table.shape[1] != origin.width:
        raise InputError(
            f"The {who} has {origin.width} features, and the table {table.shape[1]} columns for "
            "them. Give it those of the fit, in their order."
        )
    if isinstance(X, pd.DataFrame):
        return table
    return table.set_axis(list(origin.names), axis=1) if origin.names else table.add_prefix("x")


def transformed(steps: tuple[Any, ...], X: Any, absent: float) -> Any:
    """What a pipeline hands its last step. `absent` fills the gaps of a sparse matrix."""
    if not steps:
        return X
    with refusals_of("The pipeline"):
        for step in steps:
            X = step.transform(X)
    if hasattr(X, "tocoo"):
        cells, X = X.tocoo(), np.full(X.shape, absent)
        X[cells.row, cells.col] = cells.data
    return X


def output_names(steps: tuple[Any, ...]) -> list[str]:
    """A pipeline's names for its features, if it has any, without its steps' own."""
    with suppress(AttributeError, IndexError, TypeError, ValueError):
        names = [str(name) for name in steps[-1].get_feature_names_out()]
        short = [name.rpartition("__")[2] for name in names]
        return short if len(set(short)) == len(short) else names
    return []


@contextmanager
def refusals_of(name: str) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except (TypeError, ValueError, KeyError) as error:
        reason = str(error).strip().partition("\n")[0]
        raise InputError(f"{name} refuses this data or its own parameters: {reason}") from error
