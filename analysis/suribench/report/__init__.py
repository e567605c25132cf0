"""report.html: one file that opens offline."""

from .page import render_report

__all__ = ["render_report"]
