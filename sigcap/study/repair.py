"""Repairing a damaged study from what is sound in it, its ledger and its backups."""

import secrets
import shutil
from contextlib import ExitStack, closing
from dataclasses import dataclass
from pathlib import Path

from sigcap.errors import SigcapError
from sigcap.files import STUDY_SUFFIX
from sigcap.study.copies import DAMAGED, add_entry
from sigcap.study.errors import DamageError
from sigcap.study.storage.blobs import takes_with_new_damage
from sigcap.study.storage.connection import WriterLock
from sigcap.study.storage.database import new_database, new_file
from sigcap.study.storage.ledger import find_ledger
from sigcap.study.storage.places import place_of
from sigcap.study.storage.recovery import lost_takes, rebuild, restore_pen_data
from sigcap.study.storage.upgrade import open_to_read
from sigcap.study.study import Study, needs_upgrade


@dataclass(frozen=True, slots=True)
class Repair:
    """What a repair did."""

    study: Path
    restored: int  # Takes whose pen data was damaged or missing, and is whole again.
    damaged_file: Path | None  # The study as it was, if it had to be rebuilt.
    losses: list[str]  # A sentence for each signer with takes that no copy has.
    upgraded: bool  # From format 1. What that restores is not counted.

    def summary(self) -> list[str]:
        lines = [f"Takes restored: {self.restored:,}."] if self.restored else []
        if self.upgraded:
            lines.append(f"{self.study.name} was upgraded, and all that could be was restored.")
        if self.damaged_file:
            lines.append(
                f"{self.study.name} has been rebuilt. Check it, and then delete the damaged file, "
                f"{self.damaged_file.name}."
            )
        return [*lines, *self.losses] or [f"{self.study.name} needs no repair."]


def repair(path: Path, passphrase: str | None = None) -> Repair:
    """Restore damaged takes, and rebuild the file if anything else in it is damaged."""
    path = path.resolve()
    try:
        damaged_file = _rebuild_if_damaged(path, passphrase)
    except DamageError as error:
        raise SigcapError(
            f"{path.name} is too damaged to repair: keep it, and put a copy of its latest backup "
            "in its place. What was saved on this computer since is then put back."
        ) from error
    upgraded = needs_upgrade(path, passphrase)
    with Study.open(path, passphrase) as study:
        store = study.store
        lost = "SELECT id FROM takes WHERE lost NOT NULL"
        damaged = {*takes_with_new_damage(store), *store.column(lost)}
        restore_pen_data(store, damaged)
        restored = len(damaged - set(store.column(lost)))
        return Repair(path, restored, damaged_file, lost_takes(store), upgraded)


def _rebuild_if_damaged(path: Path, passphrase: str | None) -> Path | None:
    with ExitStack() as stack:
        study = stack.enter_context(closing(open_to_read(path, passphrase)))
        stack.enter_context(closing(WriterLock(path)))
        if study.is_sound_but_for_pen_data():
            return None
        place = place_of(study)
        if ledger := find_ledger(study, place):
            stack.callback(ledger.close)
        kept = path.with_name(f"{path.stem}-damaged-{secrets.token_hex(2)}{STUDY_SUFFIX}")
        with new_database(path, study.passphrase, replace=True) as new, closing(study):
            rebuild(new, study, place, ledger)
            add_entry(new, kept, DAMAGED, new.column("SELECT id FROM people"))
            with new_file(kept) as temporary:
                shutil.copyfile(path, temporary)
        return kept
