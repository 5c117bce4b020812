"""Putting back what a study lacks, from its ledger and its backups."""

import json
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

from sigcap.errors import SigcapError
from sigcap.log import notices
from sigcap.study.errors import DamageError, StorageError
from sigcap.study.storage.absorbing import absorbing
from sigcap.study.storage.blobs import LACKS_PEN_DATA, LOSS, copy_pen_data, mark_losses
from sigcap.study.storage.database import Database
from sigcap.study.storage.erasing import remove_traces
from sigcap.study.storage.ledger import all_ledgers, find_ledger
from sigcap.study.storage.places import (
    find_backups,
    place_of,
    restored_from,
    writes_at,
    writes_in_backup,
)
from sigcap.study.storage.rules import LISTED, WITHDRAWN
from sigcap.study.storage.tallies import recount_everyone
from sigcap.study.storage.upgrade import open_to_read


@dataclass(frozen=True, slots=True)
class Lag:
    """A place at which more was written to a study than its file holds."""

    place: str
    writes: int


def lags(study: Database, own_ledger: Database | None = None) -> list[Lag]:
    """Where the file is behind: at its own place, or at the one that it is a restored backup of."""
    own, found = place_of(study), []
    for place in dict.fromkeys([own, restored_from(study) or own]):
        with ExitStack() as stack:
            ledger = own_ledger if place == own and own_ledger else _ledger(stack, study, place)
            known = [writes_in_backup(path) for path in find_backups(study, place)]
            writes = max([writes_at(ledger, place) if ledger else 0, *known])
            if writes <= writes_at(study, place):
                continue
            if ledger and ledger.setting("encrypted") and not study.passphrase:
                if place != own:
                    continue
                raise StorageError(
                    f"{study.path.name} was replaced by a copy from before it was encrypted: "
                    "put its latest backup in its place."
                )
            found.append(Lag(place, writes))
    return found


def put_back(study: Database, behind: Sequence[Lag], own_ledger: Database) -> None:
    """Bring an older copy up to date, and say so."""
    takes_before = study.value("SELECT count(*) FROM takes")
    with study.transaction():
        for lag in behind:
            with ExitStack() as stack:
                is_own = lag.place == place_of(study)
                ledger = own_ledger if is_own else _ledger(stack, study, lag.place)
                # The ledger may name backup folders that the older copy does not know.
                paths = find_backups(ledger or study, lag.place)
                backups = _opened(stack, paths, study.id, study.passphrase)
                _absorb_copies(study, [*filter(None, [ledger]), *backups])
            study.run("REPLACE INTO writes VALUES (?, ?, NULL)", lag.place, lag.writes)
        added = max(study.value("SELECT count(*) FROM takes") - takes_before, 0)
    name = study.path.name
    done = f"{name} was an older copy. What was saved since has been put back; takes: {added:,}."
    notices.warning(" ".join([done, *lost_takes(study)]))


def rebuild(new: Database, study: Database, place: str, ledger: Database | None) -> bool:
    """Fill empty tables with what is sound in a study, its ledger and its backups.

    Returns whether there was a backup.
    """
    index = ledger or study  # It says which study this is, and where the backups are.
    with ExitStack() as stack:
        paths = find_backups(index, place) or find_backups(index)
        backups = list(_opened(stack, paths, index.id, study.passphrase))
        copies = [*filter(None, [ledger]), *backups]
        with _skipping(study):
            if study.id == index.id:
                copies.insert(0, study)
        _absorb_copies(new, copies)
        new.set("station", index.setting("station"))  # The backups may be another station's.
        if new.value(f"SELECT EXISTS {WITHDRAWN}"):
            new.set("backups_to_clean", True)  # One that was out of reach may still hold them.
    if not all(map(new.setting, ("id", "created", "name"))):
        raise DamageError.of(study.path)
    remove_traces(new)
    return bool(backups)


def restore_pen_data(
    study: Database, damaged: Collection[str] = (), copies: Iterable[Database] = ()
) -> None:
    """Fetch the pen data that is missing or `damaged`, and mark what no copy has as lost."""
    wanted = {*damaged, *study.column(f"SELECT id FROM takes WHERE {LACKS_PEN_DATA}")}
    if not wanted:
        return
    with study.transaction(), ExitStack() as stack:
        backups = _opened(stack, find_backups(study), study.id, study.passphrase)
        lacking = sorted(wanted)
        query = f"SELECT id FROM takes WHERE id IN {LISTED} AND {LOSS} NOT NULL"
        for copy in chain(copies, stack.enter_context(closing(all_ledgers(study))), backups):
            with _skipping(copy):
                copy_pen_data(copy, study, lacking)
            if not (lacking := study.column(query, json.dumps(lacking))):
                break
        mark_losses(study, wanted)
        recount_everyone(study)


def lost_takes(study: Database) -> list[str]:
    """A sentence for each signer with pen data that no copy has."""
    rows = study.rows(
        "SELECT code, lost, count(*) FROM takes JOIN signers"
        " ON signers.id = coalesce(signer, target) WHERE lost NOT NULL GROUP BY 1, 2"
    )
    losses = {"signature": "are lost, and do not count", "recording": "have lost their raw samples"}
    return [f"Takes of {code} that {losses[lost]}: {count}." for code, lost, count in rows]


def _absorb_copies(study: Database, copies: Sequence[Database]) -> None:
    with study.transaction():
        with absorbing(study) as absorber:
            for copy in copies:
                with _skipping(copy):
                    absorber.add_study(copy, salvage=True)
        restore_pen_data(study, copies=copies)


def _ledger(stack: ExitStack, study: Database, place: str) -> Database | None:
    ledger = find_ledger(study, place)
    return ledger and stack.enter_context(closing(ledger))


def _opened(
    stack: ExitStack, backups: Iterable[Path], study_id: str, passphrase: str | None
) -> Iterator[Database]:
    """Those that can be read, each opened only when it is wanted."""
    for path in backups:
        with suppress(SigcapError):
            backup = stack.enter_context(closing(open_to_read(path, passphrase)))
            if backup.id == study_id:
                yield backup


@contextmanager
def _skipping(copy: Database) -> Iterator[None]:
    """Pass over the rest of a copy that cannot be read. A failure to write is still raised."""
    try:
        yield
    except StorageError as error:
        if error.database is not copy:
            raise
