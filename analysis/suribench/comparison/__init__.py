"""`suribench compare`."""

from .outcome import Comparison, compare
from .text import comparison_text

__all__ = ["Comparison", "compare", "comparison_text"]
