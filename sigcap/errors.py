"""The one error type that is the user's to mend, not a bug."""


class SigcapError(ValueError):
    """Its message is a sentence fit to show as it is: the cause and, if there is one, the cure."""
