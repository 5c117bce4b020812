"""The error for anything that the user can put right, as opposed to a bug."""


class SigcapError(ValueError):
    """Bad input, or a request that cannot be met.

    The message is a sentence that can be shown as it is. It gives the cause, and the remedy where
    there is one.

    Examples
    --------
    >>> import sigcap
    >>> try:
    ...     sigcap.load("absent")
    ... except sigcap.SigcapError as error:
    ...     print(error)
    There is no study or folder at absent.
    """
