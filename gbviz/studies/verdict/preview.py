"""What leaving out rows of the user's own choice would do to the advised model."""

from dataclasses import replace

from gbviz.arrays import Mask
from gbviz.data.dataset import Dataset
from gbviz.errors import InputError
from gbviz.studies.folds import Split
from gbviz.studies.progress import Study, part
from gbviz.studies.verdict.advice import Removal
from gbviz.studies.verdict.comparison import Comparison
from gbviz.studies.verdict.outcome import Verdict
from gbviz.studies.verdict.sample import Sample


def preview_study(
    dataset: Dataset, split: Split, verdict: Verdict, left_out: Mask
) -> Study[Removal]:
    """Cross-validates the advised model with and without these rows, and scores both on all rows.

    Where its loss cannot take the labels that stay in, the usual loss stands in for it.
    """
    sample = Sample.of(dataset, verdict.settings, split)
    sample = replace(sample, repeats=sample.repeats[:1])
    comparison = Comparison(sample, verdict.settings, verdict.aim, None, left_out[sample.rows])
    metric, errors = comparison.on_all_rows(comparison.goal.removal_metric), []
    for done, without in enumerate((False, True)):
        ways = (c._replace(without_suspects=without) for c in (verdict.chosen, comparison.baseline))
        if (candidate := next(filter(comparison.can_fit, ways), None)) is None:
            raise InputError("Without these rows, too few are left to train on. Leave out fewer.")
        yield from part(comparison.run([candidate]), done / 2, (done + 1) / 2)
        errors.append(comparison.error(candidate, metric))
    return Removal(metric.name, *errors)
