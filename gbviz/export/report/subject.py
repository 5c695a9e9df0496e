"""What a report is about: the data, where it came from, and the settings."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from gbviz.data.builtin import BUILT_IN, Generated
from gbviz.data.corruption import Corruption
from gbviz.data.dataset import Dataset
from gbviz.data.reading import Table
from gbviz.data.selection import Selection
from gbviz.models.settings import Settings
from gbviz.scenes.scene import Scene
from gbviz.studies.folds import Split
from gbviz.studies.wording import counted


@dataclass(frozen=True, eq=False)
class Subject:
    dataset: Dataset
    unspoiled: Dataset  # before any label was corrupted or moved on purpose
    settings: Settings
    split: Split
    max_rounds: int
    corruption: Corruption  # for the sweep
    notes: tuple[str, ...]  # how the data came to be as it is
    reading: Mapping[str, Any] = field(default_factory=dict)  # a file's options for `read_table`
    is_built_in: bool = False
    spellings: Mapping[str, Any] = field(default_factory=dict)  # the class of each target cell

    @classmethod
    def of_file(
        cls,
        table: Table,
        reading: Mapping[str, Any],
        selection: Selection,
        settings: Settings,
        split: Split,
        max_rounds: int,
        corruption: Corruption | None = None,
    ) -> "Subject":
        data, notes = selection.dataset, (*table.notes, *selection.notes)
        usual = next(iter(settings.task.corruptions))
        corruption = corruption or Corruption(usual, seed=settings.random_state or 0)
        given = {name: value for name, value in reading.items() if value is not None}
        cells = map(str, table.frame[data.target_name].astype(object).iloc[selection.rows])
        spellings = dict(zip(cells, data.labels.tolist(), strict=True)) if data.classes else {}
        choices = settings, split, max_rounds, corruption
        return cls(data, data, *choices, notes, reading=given, spellings=spellings)

    @classmethod
    def of_built_in(cls, scene: Scene, split: Split, max_rounds: int) -> "Subject":
        """The split's column must be one of the data's features."""
        source, unspoiled = BUILT_IN[scene.data], scene.built_in()
        data = scene.spoiled(unspoiled)
        notes = [source.about]
        if isinstance(source, Generated):
            notes.append(f"Generated with seed {scene.seed} and noise level {scene.noise:g}.")
        if scene.bad:
            notes.append(
                f"{scene.bad:g}% of the training rows have {scene.corruption}, on purpose."
            )
        for points, verb in ((scene.move, "Moved"), (scene.add, "Added")):
            if points:
                notes.append(f"{verb} by hand: {counted(len(points), 'point')}.")
        choices = scene.settings(), split, max_rounds, scene.corruption
        return cls(data, unspoiled, *choices, tuple(notes), is_built_in=True)

    @property
    def seed(self) -> int:
        return self.settings.random_state or 0
