"""The failures of a study's file that a caller can recover from."""

from pathlib import Path
from typing import Self

from sigcap.errors import SigcapError


class StorageError(SigcapError):
    """The file could not be read or written. Nothing changed, and the call can be repeated."""

    database: object = None  # Which of several open files failed.

    def __reduce__(self) -> tuple[type[Self], tuple[object, ...]]:
        return type(self), self.args


class DamageError(StorageError):
    """The file does not hold what was written to it."""

    @classmethod
    def of(cls, path: Path, database: object = None) -> Self:
        error = cls(
            f"{path.name} is damaged: run `sigcap repair` on it, or carry on from a copy of its "
            "latest backup."
        )
        error.database = database
        return error


class PassphraseError(SigcapError):
    """The study is encrypted, and the passphrase is missing or wrong."""
