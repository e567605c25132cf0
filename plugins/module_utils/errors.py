"""The one error that modules turn into a message for the user."""


class HostError(Exception):
    """A host cannot do what was asked. The message names the cause and the remedy."""


class GuestLost(HostError):
    """The guest has died, or does not answer."""
