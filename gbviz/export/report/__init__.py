"""The report: one HTML file about one table, and a script that reproduces its numbers.

subject → study → tables, script → document
"""

from gbviz.export.report.document import Report, report_study
from gbviz.export.report.subject import Subject

__all__ = ["Report", "Subject", "report_study"]
