"""Tables and reports from Suricata benchmark logs.

    results = suribench.load("results/my-sweep")
    results.summary

The names below are imported on first use: they need pandas, and the log readers must start without it.
What the collection's plugins import takes other libraries inside its functions too, as ansible-test demands.
"""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING, Any

from .record import InputError

if TYPE_CHECKING:
    from .comparison import Comparison, compare
    from .output import summarize
    from .results import Results, load

__version__ = "0.1.0"
__all__ = ["Comparison", "InputError", "Results", "compare", "load", "summarize"]

_MODULES = {
    "Comparison": "comparison",
    "compare": "comparison",
    "summarize": "output",
    "Results": "results",
    "load": "results",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f".{_MODULES[name]}", __name__), name)
