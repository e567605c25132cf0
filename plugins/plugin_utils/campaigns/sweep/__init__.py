"""A sweep: every cell of the matrix, so many times each."""

from .campaign import Sweep as CAMPAIGN

__all__ = ["CAMPAIGN"]
