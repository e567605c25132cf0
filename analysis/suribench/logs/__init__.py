"""Readers of Suricata's and tcpreplay's logs. They import without pandas, so that plugins can use them."""

from .console import parse_console, read_console
from .counters import Counters, read_counters
from .detections import add_detections
from .tcpreplay import ReplayLog, parse_tcpreplay, read_tcpreplay
from .trial import trial_from_logs

__all__ = [
    "Counters",
    "ReplayLog",
    "add_detections",
    "parse_console",
    "parse_tcpreplay",
    "read_console",
    "read_counters",
    "read_tcpreplay",
    "trial_from_logs",
]
