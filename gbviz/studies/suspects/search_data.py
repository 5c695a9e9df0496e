"""What a search for suspects goes by: the rows to judge, and those to learn from."""

from dataclasses import dataclass

import numpy as np

from gbviz.arrays import Floats, Ints, Mask
from gbviz.data.codes import find_codes
from gbviz.data.dataset import Dataset
from gbviz.errors import InputError
from gbviz.models.diagnosis import misfits
from gbviz.models.examples import Examples
from gbviz.models.model import Model
from gbviz.models.settings import Settings
from gbviz.studies.folds import AT_RANDOM, FOLDS, copy_units, fold_generator, make_folds
from gbviz.studies.inputs import affordable_rows, check_learnable
from gbviz.studies.suspects.expectations import OldRows

FEWEST_ALONE = 10  # rows, to show the size of their own misses
SAMPLING = "Every row was scored, by models fitted to a random sample of {:,} rows."
ADD_REFERENCE = "Give earlier rows too (--reference, reference=)."
ALONE = "Without a reference, these rows' own scatter has to show how far the model usually misses"


@dataclass(frozen=True, eq=False)
class SearchData:
    """The rows that a search judges, and the encoded examples from which it learns."""

    dataset: Dataset  # the rows to judge
    positions: Ints  # the place of each among the examples
    originals: Ints  # those that are no copies
    is_code: Mask
    examples: Examples  # the old rows, and then any new ones
    old_rows: OldRows
    known: Mask  # the examples to learn from
    model_predictions: Floats | None  # for the examples, if the user gave a model
    learns: bool  # false if the old rows are only the new ones again
    notes: list[str]

    @classmethod
    def of(
        cls, dataset: Dataset, old: Dataset | None, model: Model | None, settings: Settings
    ) -> "SearchData":
        """Checks and encodes the rows to judge, and any `old` ones, and makes the folds."""
        task, training = settings.task, old or dataset
        learns = bool(old or not model)
        notes = []
        if learns:
            check_learnable(training, task, "A reference" if old else "Finding suspect rows")
        elif len(dataset) < FEWEST_ALONE or not task.shows_scatter(dataset.target):
            raise InputError(f"{ALONE}, which takes {FEWEST_ALONE} varied rows. {ADD_REFERENCE}")
        else:
            notes.append(f"{ALONE}, so they must be new to it. {ADD_REFERENCE}")

        # A copy in another fold would give its row away, so only the first is fitted and scored.
        positions = copy_units(training.features, training.target)
        originals = np.unique(positions, return_index=True)[1]
        codes = [code.value for code in find_codes(training) if code.in_target]
        known = ~np.isin(training.target[originals], codes)
        if known.sum() < FOLDS:
            raise InputError(
                f"Finding suspect rows needs at least {FOLDS} different rows whose target is no "
                f'code for "missing", not {known.sum()}.'
            )
        features = training.features.take(originals)
        examples = Examples.of(features, training.target[originals])
        if old and model and (level := misfits(model, features[known], examples.y[known])):
            raise InputError(f"In the reference: {level[0]}")  # or no new miss would look large
        rng = fold_generator(settings.random_state)
        strata = np.where(known, task.fold_strata(examples.y), -1)  # codes are spread evenly too
        folds = make_folds(originals, strata, AT_RANDOM, rng)
        sampled = rng.permutation(len(originals)) < affordable_rows(dataset)
        if not sampled.all():
            notes.append(SAMPLING.format(sampled.sum()))

        if old or model:
            values = np.vstack([examples.values, examples.encoder.encode(dataset.features)])
            examples = Examples(examples.encoder, values, np.r_[examples.y, dataset.target])
            positions, originals = np.arange(len(originals), len(values)), np.arange(len(dataset))
            known, sampled = (np.pad(each, (0, len(dataset))) for each in (known, sampled))
            notes += (model or examples).encoder.doubts(dataset.features)
        model_predictions = None
        if model:
            notes += model.warnings
            model_predictions = np.hstack(
                [model.predict(features), model.predict(dataset.features)]
            )
        is_code = np.isin(dataset.target, codes)
        old_rows = OldRows(folds, sampled)
        return cls(
            dataset,
            positions,
            originals,
            is_code,
            examples,
            old_rows,
            known,
            model_predictions,
            learns,
            notes,
        )
