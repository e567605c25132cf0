"""The tables, as DataFrames and as CSV files."""

from .csv_file import write_csv
from .detections import detections_table
from .measures import summary_table, timeline_table, trials_table
from .profiles import PROFILE_TABLES

__all__ = ["PROFILE_TABLES", "detections_table", "summary_table", "timeline_table", "trials_table", "write_csv"]
