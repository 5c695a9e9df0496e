"""Training rows, held-out rows, outliers and classes, each with its marker."""

from collections.abc import Iterator
from dataclasses import dataclass

from gbviz.arrays import Mask
from gbviz.data.dataset import Dataset
from gbviz.figures import theme
from gbviz.figures.theme import Style
from gbviz.studies.wording import class_names


@dataclass(frozen=True, eq=False)
class Group:
    """Rows that share a marker."""

    name: str
    rows: Mask
    symbol: str
    colour: str = ""  # if it is the same on every panel

    @property
    def is_mark(self) -> bool:
        """Whether it shows rows that were spoiled or placed on purpose."""
        return self.symbol.startswith("diamond")

    def marker(self, colour: str = theme.DATA) -> Style:
        count = len(self.rows)
        if self.is_mark:
            return theme.outlier_dots(count) | {"symbol": self.symbol}
        return theme.dots(self.colour or colour, count, self.symbol)


def groups_of(data: Dataset) -> Iterator[Group]:
    """A flipped label is drawn as the class that it claims to be, and again as an outlier."""
    kinds = [
        Group(data.training("rows").capitalize(), data.is_train & ~data.is_outlier, "circle"),
        Group("Held-out rows", data.is_test & ~data.is_outlier, "circle-open"),
        Group("Outliers", data.is_train & data.is_outlier, "diamond"),
        Group("Held-out outliers", data.is_test & data.is_outlier, "diamond-open"),
    ]
    if data.classes:
        looks = zip(class_names(data), theme.CLASS_SYMBOLS, theme.CLASS_COLOURS, strict=False)
        each = [(data.target == k, *look) for k, look in enumerate(looks)]
        kinds = [Group(name, own & data.is_train, *look) for own, name, *look in each]
        kinds += [
            Group("Held-out rows", own & data.is_test, f"{symbol}-open", colour)
            for own, _, symbol, colour in each
        ]
        kinds.append(Group("Flipped labels", data.is_outlier, "diamond-open"))
    return (group for group in kinds if group.rows.any())
