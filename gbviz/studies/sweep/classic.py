"""The classic Huber experiment, exactly: its own data, its own bad labels and its own XGBoost."""

from gbviz.data import builtin
from gbviz.data.corruption import ClassicCorruption
from gbviz.models.settings import Settings
from gbviz.studies.sweep.cells import Cell, Run
from gbviz.studies.sweep.plan import DEFAULT_LOSSES, Sweep


class _ClassicSweep(Sweep):
    def cell(self, loss: str, settings: Settings, count: int, repeat: int) -> Cell:
        """Specifies one fit, with no special case for a count of 0 or for the oracle."""
        return Cell(settings, self.corruption, count, repeat)

    def in_training(self, count: int) -> int:
        """How many of `count` outliers fall among the training rows."""
        data = self.corruption.apply(self.dataset, count)
        return int((data.is_outlier & data.is_train).sum())

    def describe_outliers(self) -> str:
        """Describes the data and its outliers, noting that the counts include held-out rows."""
        most = max(self.counts)
        return (
            f"{super().describe_outliers()} A count includes the held-out rows: "
            f"of {most} outliers, {self.in_training(most)} are in training."
        )

    def fit(self, cell: Cell) -> Run:
        """Corrupts the data and fits XGBoost exactly as the classic experiment does."""
        from gbviz.models.classic import classic_predictions  # XGBoost is slow to import

        data = cell.corrupt(self.dataset)
        X, train = data.features.to_numpy(), data.is_train
        return Run(cell, data, classic_predictions(cell.settings, X[train], data.target[train], X))


def classic_sweep() -> Sweep:
    """The plan of the classic Huber experiment: XGBoost, δ = 5, and 0 to 9 outliers."""
    settings = Settings(engine="xgboost", delta=5.0, min_samples_leaf=1)
    data, counts = builtin.load("classic"), tuple(range(10))
    return _ClassicSweep(data, settings, counts, ClassicCorruption(), DEFAULT_LOSSES, repeats=1)
