"""From the raw files that the hosts recorded to a judged trial. Imports without pandas, so that plugins can use it."""

from .judge import judge

__all__ = ["judge"]
