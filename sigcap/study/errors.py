"""The failures of a study's file that a caller can recover from."""

from sigcap.errors import SigcapError


class StorageError(SigcapError):
    """The file could not be read or written. Nothing changed, and the call can be repeated."""


class PassphraseError(SigcapError):
    """The study is encrypted, and the passphrase is missing or wrong."""
