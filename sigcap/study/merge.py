"""Joining studies from several stations into a new one, with the same result in any order."""

from collections import ChainMap
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from sigcap.errors import SigcapError
from sigcap.parallel import Progress, unreported
from sigcap.study.copies import STUDY_COPY, UNFINISHED, add_entry
from sigcap.study.reconciling import add_replies, most_amended, require_same_plan, version_warnings
from sigcap.study.signers import conflicting_consents
from sigcap.study.storage.absorbing import absorbing
from sigcap.study.storage.blobs import LACKS_PEN_DATA, copy_pen_data, mark_losses
from sigcap.study.storage.database import NORMS_SETTING, Database, new_database
from sigcap.study.storage.ids import hashed_id, new_id
from sigcap.study.storage.places import BACKUPS
from sigcap.study.storage.recovery import lost_takes
from sigcap.study.storage.tables import RECORD_TABLES
from sigcap.study.storage.tallies import recount_everyone
from sigcap.study.study import Study

_MERGED_TABLES = set(RECORD_TABLES) - {"settings", "writes", "protocols", "replies"}


@dataclass(frozen=True, slots=True)
class RenamedCode:
    """A signer whose code in the merged study differs from the one in `study`."""

    study: Path
    code: str
    new_code: str


@dataclass(frozen=True, slots=True)
class PendingWithdrawal:
    """Someone who withdrew from one of the merged studies, and whom `study` still holds."""

    study: Path
    code: str


@dataclass(frozen=True, slots=True)
class MergeResult:
    signers: int
    takes: int  # In any role and status.
    renamed: list[RenamedCode]
    still_to_withdraw: list[PendingWithdrawal]
    warnings: list[str]  # Of protocols or consents that conflict, and of lost takes.
    passphrase: str | None = field(repr=False)  # That of the new study, if it is encrypted.


def merge(studies: Sequence[Study], path: Path, progress: Progress = unreported) -> MergeResult:
    """Write the union of `studies` to a new file, and say what became of their signers.

    The protocol in force is that of the study amended most, or else of the oldest. The passphrase
    is that of the oldest encrypted one. Whoever withdrew from any of them is left out.
    """
    sources = sorted((study.store for study in studies), key=_age_order)
    _require_compatible(sources)
    passphrase = next((source.passphrase for source in sources if source.passphrase), None)
    with new_database(path.resolve(), passphrase) as merged:
        for study in studies:
            study.copies.log_in_ledger(merged.path, UNFINISHED)
        warnings = _merge_rows(sources, merged, path.stem)
        # Remove the traces of erased rows while the file is small. No erased pen data follows.
        merged.execute("VACUUM")
        merged.set("holds_traces", False)
        lacking = f"SELECT id FROM takes WHERE {LACKS_PEN_DATA} ORDER BY rowid"
        for done, source in enumerate(sources, 1):
            copy_pen_data(source, merged, merged.column(lacking))
            progress(done, len(sources))
        if still_lacking := merged.column(lacking):
            mark_losses(merged, still_lacking)
            recount_everyone(merged)
        result = _summarise(studies, merged, warnings)
        for study in studies:
            study.copies.log_in_ledger(path, STUDY_COPY)
    return result


def _merge_rows(sources: Sequence[Database], merged: Database, name: str) -> list[str]:
    """Returns warnings about the protocols."""
    with absorbing(merged) as absorber:
        for setting, value in _merged_settings(sources, name).items():
            merged.set(setting, value)
        for source in sources:
            absorber.add_study(source, {"protocols"})
        warnings = list(version_warnings(sources, merged))
        for source in sources:
            warnings += add_replies(source, merged, absorber)
            absorber.add_study(source, _MERGED_TABLES)
            description = source.id, source.setting("name")
            merged.run("INSERT OR IGNORE INTO sources VALUES (?, ?, NULL)", *description)
            add_entry(merged, source.path, STUDY_COPY, source.column("SELECT id FROM people"))
        # Another computer's backups are cleaned by the withdrawal there, which is asked for.
        for entry, folder in merged.rows("SELECT id, path FROM exports WHERE format = ?", BACKUPS):
            if not Path(folder).is_dir():
                merged.run("DELETE FROM exports WHERE id = ?", entry)
    return warnings


def _summarise(studies: Sequence[Study], merged: Database, warnings: list[str]) -> MergeResult:
    people = {row["id"]: row for row in merged.rows("SELECT * FROM signers")}
    renamed, still_to_withdraw = [], []
    for study in studies:
        for signer in study.signers.all():
            if signer.id not in people:  # Enrolled at the station while the merge was running.
                continue
            person = people[people[signer.id]["same_as"] or signer.id]
            if person["withdrawn"] is not None:
                still_to_withdraw.append(PendingWithdrawal(study.path, signer.code))
            elif person["code"] != signer.code:
                renamed.append(RenamedCode(study.path, signer.code, person["code"]))
    return MergeResult(
        signers=merged.value("SELECT count(*) FROM people"),
        takes=merged.value("SELECT count(*) FROM takes"),
        renamed=renamed,
        still_to_withdraw=still_to_withdraw,
        warnings=[*warnings, *conflicting_consents(merged), *lost_takes(merged)],
        passphrase=merged.passphrase,
    )


def _age_order(store: Database) -> tuple[int, int, str, str, str]:
    """Oldest first. Of the copies of one study, the one that was amended most leads."""
    return (
        store.setting("created"),
        -store.value("SELECT version FROM protocols WHERE id = ?", store.setting("protocol")),
        store.id,
        store.setting("station"),
        store.setting(NORMS_SETTING) or "",
    )


def _require_compatible(sources: Sequence[Database]) -> None:
    first = sources[0]
    for other in sources[1:]:
        pair = f"{first.path.name} and {other.path.name} cannot be merged"
        if first.setting("synthetic") != other.setting("synthetic"):
            raise SigcapError(f"{pair}: only one of them is synthetic.")
    for source in sources:
        require_same_plan(most_amended(sources), source)


def _merged_settings(sources: Sequence[Database], name: str) -> dict[str, object]:
    def values_of(setting: str) -> list[Any]:
        return [source.setting(setting) for source in sources]

    ids = sorted({source.id for source in sources})
    folders = [folder for folder in values_of("backup_folder") if folder and Path(folder).is_dir()]
    return {
        **{name: values_of(name)[0] for name in ("created", "station", "synthetic")},
        "protocol": most_amended(sources).setting("protocol"),
        **{name: next(filter(None, values_of(name)), None) for name in (NORMS_SETTING, "upgraded")},
        "id": ids[0] if len(ids) == 1 else hashed_id("".join(ids)),
        "lineage": new_id(),
        "name": name,
        "description": dict(ChainMap(*filter(None, values_of("description")))),
        "closed": all(values_of("closed")),
        "backup_folder": folders[-1] if folders else None,
    }
