"""Withdrawing a signer: erasing them from the study and its backups, and listing other copies."""

from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from sigcap.errors import SigcapError
from sigcap.study.errors import StorageError
from sigcap.study.storage.erasing import erase_withdrawn, remove_traces
from sigcap.study.storage.rules import COUNTED_FORGERY
from sigcap.study.storage.store import local_time, now, path_text
from sigcap.study.study import MEASURES_ONLY, STUDY_COPY, UNFINISHED, Study


@dataclass(frozen=True, slots=True)
class Export:
    """An entry in the export log: a copy of someone's data that a withdrawal cannot erase."""

    path: str
    format: str
    made: datetime

    @property
    def advice(self) -> str:
        if self.format == STUDY_COPY:
            return f"The study {self.path} also holds their takes: withdraw them there too."
        if self.format == UNFINISHED:
            return f"The unfinished export at {self.path} may hold their takes: delete it."
        if self.format == MEASURES_ONLY:
            return (
                f"The results of {self.made:%Y-%m-%d} at {self.path}, and any tables beside them, "
                "list their code and measures: write them again, and tell whoever received them."
            )
        return (
            f"The {self.format} export of {self.made:%Y-%m-%d} at {self.path} still holds their "
            "takes: delete it, and tell whoever received it."
        )


@dataclass(frozen=True, slots=True)
class Withdrawal:
    """What a withdrawal erased, and what is left for the operator to do."""

    code: str
    own_takes: int
    imitations: int  # Others' forgeries, practice takes and training attempts of the signature.
    owed_again: dict[str, int]  # Forgeries that this person had made, by target.
    exports: list[Export]  # They still hold the person's takes.
    backups_cleaned: list[Path]
    backups_missed: list[Path]  # Tried again at each later backup.

    @property
    def left_to_do(self) -> list[str]:
        """The advice that the command and the window both give, a sentence a line."""
        return [
            *(
                f"Could not reach the backups at {path}: make them available and withdraw again."
                for path in self.backups_missed
            ),
            *(export.advice for export in self.exports),
            *(
                f"Forgeries of {code} owed again: {count}."
                for code, count in self.owed_again.items()
            ),
        ]

    def summary(self) -> list[str]:
        """What was done, then what is left to do."""
        return [
            f"Erased {self.code}: {self.own_takes} takes of theirs and {self.imitations} "
            f"imitations of their signature. Backups cleaned: {len(self.backups_cleaned)}.",
            *self.left_to_do,
        ]


def withdraw(study: Study, code: str) -> Withdrawal:
    """Erase a person for good. Repeating it finishes a withdrawal that was interrupted."""
    store = study.store
    with store.transaction():
        person = study.signers.identify(code)
        own = store.value("SELECT count(*) FROM takes WHERE signer = ?", person)
        imitations = store.value("SELECT count(*) FROM takes WHERE target = ?", person)
        owed = store.rows(
            "SELECT code, count(*) FROM takes JOIN signers ON signers.id = target"
            f" WHERE signer = ? AND {COUNTED_FORGERY} GROUP BY code",
            person,
        )
        store.run(
            "UPDATE signers SET withdrawn = ? WHERE id = ? AND withdrawn IS NULL", now(), person
        )
        erase_withdrawn(store)
        store.set("holds_traces", True)
        store.set("backups_to_clean", True)
    study.recovery.clear()
    cleaned, missed = study.backups.clean()
    try:
        remove_traces(store)
    except StorageError as error:
        message = f"{code} is erased, but traces may remain until you withdraw them again. {error}"
        raise SigcapError(message) from error
    exports = store.rows(
        "SELECT path, format, max(made) AS made FROM exports JOIN exported ON export = id"
        " WHERE signer = ? AND path != ? GROUP BY path, format ORDER BY 3",
        person,
        path_text(store.path),
    )
    return Withdrawal(
        store.value("SELECT code FROM signers WHERE id = ?", person),
        own,
        imitations,
        {row[0]: row[1] for row in owed},
        [Export(row["path"], row["format"], local_time(row["made"])) for row in exports],
        cleaned,
        missed,
    )
