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
    recipe: Mapping[str, Any] = field(default_factory=dict)  # built-in data's fields of `Scene`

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
        corruption = corruption or Corruption(seed=settings.random_state or 0)
        given = {name: value for name, value in reading.items() if value is not None}
        return cls(data, data, settings, split, max_rounds, corruption, notes, reading=given)

    @classmethod
    def of_built_in(cls, scene: Scene, split: Split, max_rounds: int) -> "Subject":
        source, unspoiled = BUILT_IN[scene.data], scene.built_in()
        data = scene.spoiled(unspoiled)
        names, notes = ["data", "seed"], [source.about]
        if isinstance(source, Generated):
            names += ["rows", "noise"]
            notes.append(f"Generated with seed {scene.seed} and noise level {scene.noise:g}.")
        if scene.bad:
            names += ["bad", "kind", "size"]
            notes.append(f"{scene.bad:g}% of the rows have {scene.corruption}, on purpose.")
        for name, verb in (("move", "Moved"), ("add", "Added")):
            if points := getattr(scene, name):
                names.append(name)
                notes.append(f"{verb} by hand: {counted(len(points), 'point')}.")
        recipe = {name: getattr(scene, name) for name in names}
        choices = scene.settings(), split, max_rounds, scene.corruption
        return cls(data, unspoiled, *choices, tuple(notes), recipe=recipe)

    @property
    def seed(self) -> int:
        return self.settings.random_state or 0

    @property
    def group_column(self) -> str | None:
        """It decides the folds, and is no feature."""
        return self.split.column if self.split.kind == "group" else None
