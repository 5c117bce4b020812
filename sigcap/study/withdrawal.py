"""A signer's withdrawal: erasing what the study can reach, and naming what it cannot."""

from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from sigcap.study.backups import clean_backups
from sigcap.study.clock import local_time, now
from sigcap.study.erasing import erase_withdrawn, remove_traces
from sigcap.study.study import Study


@dataclass(frozen=True, slots=True)
class Export:
    path: str
    format: str
    made: datetime


@dataclass(frozen=True, slots=True)
class Withdrawal:
    code: str
    own_takes: int
    imitations: int  # Others' forgeries, practice takes and training attempts of the signature.
    owed_again: dict[str, int]  # Forgeries that this person had made, by target.
    exports: list[Export]  # They still hold the person's takes.
    backups_cleaned: list[Path]
    backups_missed: list[Path]  # Tried again at each later backup.

    def summary(self) -> list[str]:
        """What was done and what is left to do, a sentence a line."""
        return [
            f"Erased {self.code}: {self.own_takes} takes of theirs and {self.imitations} "
            f"imitations of their signature. Backups cleaned: {len(self.backups_cleaned)}.",
            *(
                f"Could not reach the backups at {path}: make them available and withdraw again."
                for path in self.backups_missed
            ),
            *(
                f"The {export.format} export of {export.made:%Y-%m-%d} at {export.path} still "
                "holds their takes: delete it, and tell whoever received it."
                for export in self.exports
            ),
            *(
                f"Forgeries of {code} owed again: {count}."
                for code, count in self.owed_again.items()
            ),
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
            " WHERE signer = ? AND role = 'forgery' AND status = 'kept' GROUP BY code",
            person,
        )
        store.run(
            "UPDATE signers SET withdrawn = ? WHERE id = ? AND withdrawn IS NULL", now(), person
        )
        erase_withdrawn(store)
        store.set("holds_traces", True)
        store.set("backups_to_clean", True)
    backups = clean_backups(study)
    remove_traces(store)
    exports = store.rows(
        "SELECT * FROM exports JOIN exported ON export = id WHERE signer = ? ORDER BY made", person
    )
    return Withdrawal(
        store.value("SELECT code FROM signers WHERE id = ?", person),
        own,
        imitations,
        {row[0]: row[1] for row in owed},
        [Export(row["path"], row["format"], local_time(row["made"])) for row in exports],
        *backups,
    )
