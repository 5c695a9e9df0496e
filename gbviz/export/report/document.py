"""The report as a file."""

from dataclasses import dataclass
from datetime import date
from pathlib import Path

from gbviz.export.files import write_text
from gbviz.export.rendering import render
from gbviz.export.report import tables
from gbviz.export.report.script import script_of
from gbviz.export.report.study import Results, results_study
from gbviz.export.report.subject import Subject
from gbviz.figures.data_page.suspect_charts import likeness_chart, suspects_chart
from gbviz.figures.data_page.verdict_charts import scores_chart, stopping_chart
from gbviz.figures.outliers_page.sweep_charts import sweep_chart
from gbviz.figures.rounds_page.effects_chart import effects_chart
from gbviz.figures.rounds_page.fit_chart import fit_chart
from gbviz.studies import wording
from gbviz.studies.progress import Study
from gbviz.studies.suspects.hints import CODE
from gbviz.studies.suspects.scoring import THRESHOLD
from gbviz.studies.suspects.similar_rows import explain
from gbviz.studies.sweep.plan import sweep_warnings
from gbviz.studies.verdict.headline import HEADINGS
from gbviz.studies.verdict.outcome import Verdict
from gbviz.studies.verdict.sentences import (
    CONFUSION_KEY,
    candidate_label,
    readable_confusion,
    removal_sentence,
    scores_key,
)

SHOWN_SUSPECTS = 20  # the others fold away
# With a hyphen, it can neither shadow a module nor replace the user's own OUT.py.
SCRIPT_ENDING = "-reproduce.py"


@dataclass(frozen=True)
class Report:
    """A finished report: its HTML, and the script that reproduces its numbers."""

    html: str
    script: str

    def write(self, path: Path) -> Path:
        """Writes the script beside the HTML, and returns the script's path."""
        write_text(path, self.html)
        write_text(script_path(path), self.script)
        return script_path(path)


def script_path(report: Path) -> Path:
    """Where the script of the report at this path is written."""
    return report.with_name(report.stem + SCRIPT_ENDING)


def report_study(subject: Subject, verdict: Verdict) -> Study[Report]:
    """Makes the report on a verdict, yielding progress."""
    results = yield from results_study(subject, verdict)
    script = script_of(results)
    return Report(_html(results, script), script)


def _html(results: Results, script: str) -> str:
    """Fills in the report's template with the charts, tables and sentences."""
    subject, verdict, data = results.subject, results.verdict, results.subject.dataset
    worst = int(verdict.suspects["score"].where(verdict.suspects["hint"] != CODE).argmax())
    task, confusion = verdict.settings.task, verdict.confusion
    tried = "the rows marked “Leave out”," if verdict.left_out.any() else "the oddest rows"
    return render(
        "report.html",
        **vars(results),
        data=data,
        task=task,
        today=date.today(),
        is_sampled=results.is_sampled,
        lines=zip(HEADINGS, verdict.verdict.splitlines(), strict=True),
        chosen=candidate_label(verdict.chosen),
        expected_error=wording.number(verdict.expected_error),
        left_out=int(verdict.left_out.sum()),
        scores_key=scores_key(task),
        confusion_key=CONFUSION_KEY,
        flagged=int(verdict.suspects["suspect"].sum()),
        kept_suspects=int((verdict.suspects["suspect"] & ~verdict.left_out).sum()),
        removal=removal_sentence(verdict.removal, tried) if verdict.removal else "",
        shown_suspects=SHOWN_SUSPECTS,
        threshold=THRESHOLD,
        sweep_warnings=sweep_warnings(results.sweep_table),
        charts={
            "scores": scores_chart(verdict),
            "stopping": stopping_chart(verdict),
            "sweep": sweep_chart(results.sweep_table, sweep=results.sweep),
            "suspects": suspects_chart(
                verdict.suspects.assign(left_out=verdict.left_out), data.target_name
            ),
            "likeness": likeness_chart(explain(data, verdict.suspects, worst)),
            "fit": fit_chart(results.replay),
            "effects": effects_chart([results.replay]),
        },
        tables={
            "columns": tables.columns(data),
            "scores": tables.scores(verdict),
            "confusion": None if confusion is None else readable_confusion(confusion),
            "sweep": tables.sweep_means(results.sweep_table, data),
            "suspects": tables.suspects(results),
            "settings": tables.settings(subject, verdict),
            "versions": tables.versions(),
        },
        script=script,
        script_name=f"{wording.file_stem(data.name)}-report{SCRIPT_ENDING}",
    )
