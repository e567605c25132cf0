"""Errors that the user can mend: the plugins raise the same class as the analysis."""

from ...analysis.suribench.record import InputError

__all__ = ["InputError"]
