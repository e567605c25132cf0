from .tables import PROFILE_TABLES

__all__ = ["PROFILE_TABLES"]
