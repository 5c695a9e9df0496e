"""Training rows, held-out rows and outliers, each with its marker."""

from collections.abc import Iterator
from dataclasses import dataclass

from gbviz.arrays import Mask
from gbviz.data.dataset import Dataset
from gbviz.figures import theme
from gbviz.figures.theme import Style


@dataclass(frozen=True, eq=False)
class Group:
    """Rows that share a marker."""

    name: str
    rows: Mask
    symbol: str

    def marker(self, colour: str) -> Style:
        count = len(self.rows)
        if self.symbol.startswith("diamond"):
            return theme.outlier_dots(count) | {"symbol": self.symbol}
        return theme.dots(colour, count, self.symbol)


def groups_of(data: Dataset) -> Iterator[Group]:
    kinds = (
        Group("Training rows", data.is_train & ~data.is_outlier, "circle"),
        Group("Held-out rows", data.is_test & ~data.is_outlier, "circle-open"),
        Group("Outliers", data.is_train & data.is_outlier, "diamond"),
        Group("Held-out outliers", data.is_test & data.is_outlier, "diamond-open"),
    )
    return (group for group in kinds if group.rows.any())
