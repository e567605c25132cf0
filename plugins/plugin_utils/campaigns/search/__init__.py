"""The search for the highest loss-free rate."""

from .campaign import RateSearch as CAMPAIGN

__all__ = ["CAMPAIGN"]
