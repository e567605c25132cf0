"""Errors that the user can mend."""


class InputError(Exception):
    """An input cannot be used. The message names the cause and the remedy."""
