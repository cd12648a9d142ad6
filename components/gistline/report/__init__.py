"""The report: one self-contained HTML page, and its charts as image files."""

from gistline.report.writing import write_report

__all__ = ["write_report"]
