"""Withdrawing a signer: erasing them from the study and its backups, and listing other copies."""

import os
from dataclasses import dataclass
from pathlib import Path

from sigcap.errors import SigcapError
from sigcap.log import notices
from sigcap.study.copies import Copy
from sigcap.study.errors import StorageError
from sigcap.study.storage.absorbing import absorbing
from sigcap.study.storage.database import now
from sigcap.study.storage.rules import COUNTED_FORGERY
from sigcap.study.study import Study
from sigcap.words import counted


@dataclass(frozen=True, slots=True)
class Withdrawal:
    """What a withdrawal erased, and what is left for the operator to do."""

    code: str
    own_takes: int
    imitations: int  # Others' forgeries, practice takes and training attempts of the signature.
    owed_again: dict[str, int]  # Forgeries that this person had made, by target.
    exports: list[Copy]  # They still hold the person's takes.
    backups_cleaned: list[Path]
    backups_missed: list[Path]  # Tried again at each later backup.
    namesakes: list[str]  # Imported under this person's code, from files that did not say who.

    @property
    def left_to_do(self) -> list[str]:
        """The advice that the command and the window both give, a sentence a line."""
        return [
            *map(_advice_on_missed, self.backups_missed),
            *(copy.advice for copy in self.exports),
            *(
                f"{code} was imported under the same code: if that is them, withdraw it too."
                for code in self.namesakes
            ),
            *(
                f"Forgeries of {code} owed again: {count}."
                for code, count in self.owed_again.items()
            ),
        ]

    def summary(self) -> list[str]:
        """What was done, then what is left to do."""
        own, imitations = counted(self.own_takes, "take"), counted(self.imitations, "imitation")
        return [
            f"Erased {self.code}: {own} of theirs and {imitations} of their signature. "
            f"Backups cleaned: {len(self.backups_cleaned)}.",
            *self.left_to_do,
        ]


def withdraw(study: Study, code: str) -> Withdrawal:
    """Erase a person for good. Repeating it finishes a withdrawal that was interrupted."""
    try:
        return _withdraw(study, code)
    except KeyboardInterrupt:
        notices.warning(
            f"The withdrawal of {code} was interrupted, and is not complete: repeat it."
        )
        raise


def _advice_on_missed(path: Path) -> str:
    if os.path.isfile(path):  # noqa: PTH113 (never raises)
        return (
            f"{path} is open, damaged or under another passphrase, and was not cleaned: close it "
            "and withdraw again, withdraw them from the study that made it, or delete it."
        )
    return f"Could not reach the backups at {path}: make them available and withdraw again."


def _withdraw(study: Study, code: str) -> Withdrawal:
    store = study.store
    store.require_no_transaction()
    with absorbing(store) as absorber:
        named = study.signers.identify(code)
        absorber.settle()  # Format 1 could hold one person twice.
        person = store.value("SELECT coalesce(same_as, id) FROM signers WHERE id = ?", named)
        own = store.value("SELECT count(*) FROM takes WHERE signer = ?", person)
        imitations = store.value("SELECT count(*) FROM takes WHERE target = ?", person)
        owed_again = store.mapping(
            "SELECT code, count(*) FROM takes JOIN signers ON signers.id = target"
            f" WHERE signer = ? AND {COUNTED_FORGERY} GROUP BY code",
            person,
        )
        study.copies.gather(person)
        store.run(
            "UPDATE signers SET withdrawn = ? WHERE id = ? AND withdrawn IS NULL", now(), person
        )
        store.set("backups_to_clean", True)
    try:
        cleaned, missed = study.finish_erasing()
    except StorageError as error:
        message = f"{code} is erased, but traces may remain until you withdraw them again. {error}"
        raise SigcapError(message) from error
    row = store.rows("SELECT * FROM signers WHERE id = ?", person)[0]
    query = "SELECT code FROM people WHERE issued = ? AND station IS NULL"
    namesakes = store.column(query, row["issued"]) if row["station"] else []
    copies = study.copies.of(person)
    return Withdrawal(row["code"], own, imitations, owed_again, copies, cleaned, missed, namesakes)
