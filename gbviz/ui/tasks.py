"""Work that ends in bytes for the browser, so that a page's thread has only to pass them on.

Workers import this module, so it must not import Streamlit.
"""

import zlib
from typing import TYPE_CHECKING

from gbviz.data.dataset import Dataset
from gbviz.figures.bagging_page.ensembles_chart import ensembles_chart
from gbviz.models.settings import Settings
from gbviz.studies.ensembles import Draw, ensembles_study
from gbviz.studies.progress import Study
from gbviz.studies.verdict.outcome import Verdict

if TYPE_CHECKING:
    from gbviz.export.report import Subject


def packed_ensembles(
    data: Dataset, settings: Settings, depth: int, draw: Draw | None, is_rough: bool = False
) -> Study[bytes]:
    """Compares bagging with boosting, yielding progress, and returns the chart as JSON bytes."""
    result = yield from ensembles_study(data, settings, depth, draw, is_rough=is_rough)
    return ensembles_chart(result).to_json().encode()


def packed_report(subject: "Subject", verdict: Verdict) -> Study[bytes]:
    """Compressed, since it waits in memory and is mostly plotly.js."""
    from gbviz.export.report import report_study

    report = yield from report_study(subject, verdict)
    return zlib.compress(report.html.encode())
