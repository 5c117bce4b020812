"""Joining studies from several stations into a new one, with the same result in any order."""

import json
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from sigcap.errors import SigcapError
from sigcap.parallel import Progress, unreported
from sigcap.study.duplicates import COPIES_OF_ERASED, find_same_people, hashed_id
from sigcap.study.records import new_id
from sigcap.study.signers import separate_codes
from sigcap.study.storage.blobs import PEN_TABLES
from sigcap.study.storage.connection import key_literal, uri
from sigcap.study.storage.erasing import erase_withdrawn
from sigcap.study.storage.store import Store, lay_out, new_file, now, path_text
from sigcap.study.storage.tallies import recount
from sigcap.study.study import STUDY_COPY, Study

_SETTINGS_THAT_MUST_AGREE = (
    "sets",
    "genuine_per_set",
    "forgeries_per_set",
    "sessions",
    "allow_mouse",
)
_TAKES_PER_STEP = 1000
# Where sources differ about a row of these tables, the one that was changed last wins.
_MUTABLE_TABLES = ("signers", "visits", "assignments", "takes")
# Rows of these tables never change, so a merge takes their union.
_APPEND_ONLY_TABLES = ("sources", "consents", "skips", "events", "erased", "exports", "exported")
_SIGNER_ID_COLUMNS = {
    "takes": ("signer", "target"),
    "assignments": ("forger", "target"),
    "skips": ("target",),
    "erased": ("owner",),
    **dict.fromkeys(("consents", "visits", "exported"), ("signer",)),
}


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
    passphrase: str | None = field(repr=False)  # That of the new study, if it is encrypted.


def merge(studies: Sequence[Study], path: Path, progress: Progress = unreported) -> MergeResult:
    """Write the union of `studies` to a new file, and say what became of their signers.

    Wording and settings are those of the oldest study, and the passphrase that of the oldest
    encrypted one. Whoever withdrew from any of them is left out.
    """
    sources = sorted((study.store for study in studies), key=_age_order)
    _require_compatible(sources)
    passphrase = next((source.passphrase for source in sources if source.passphrase), None)
    with new_file(path.resolve()) as temporary:
        lay_out(temporary, passphrase, _merged_settings(sources, path.stem))
        with closing(Store(temporary, passphrase, read_only=False)) as merged:
            merged.execute("PRAGMA foreign_keys = OFF")  # Tables are copied one at a time.
            merged.execute("PRAGMA synchronous = OFF")  # new_file syncs once, at the end.
            for source in sources:
                _copy_rows(source, merged)
            same_people = find_same_people(sources, merged)
            _reconcile(sources, merged, same_people)
            # Remove the traces of erased rows while the file is small. No erased pen data follows.
            merged.execute("VACUUM")
            for done, source in enumerate(sources, 1):
                _copy_pen_data(source, merged)
                progress(done, len(sources))
            return _summarise(studies, merged, same_people)


def _summarise(studies: Sequence[Study], merged: Store, same_people: dict[str, str]) -> MergeResult:
    people = {row["id"]: row for row in merged.rows("SELECT id, code, withdrawn FROM signers")}
    renamed, still_to_withdraw = [], []
    for study in studies:
        for signer in study.signers.all():
            person = people.get(same_people.get(signer.id, signer.id))
            if person is None:  # Enrolled at the station while the merge was running.
                continue
            if person["withdrawn"] is not None:
                still_to_withdraw.append(PendingWithdrawal(study.path, signer.code))
            elif person["code"] != signer.code:
                renamed.append(RenamedCode(study.path, signer.code, person["code"]))
    return MergeResult(
        signers=merged.value("SELECT count(*) FROM people"),
        takes=merged.value("SELECT count(*) FROM takes"),
        renamed=renamed,
        still_to_withdraw=still_to_withdraw,
        passphrase=merged.passphrase,
    )


def _age_order(store: Store) -> tuple[int, str, str, str]:
    """Oldest first. Copies of one study are equally old, so their settings break the tie."""
    return (
        store.setting("created"),
        store.id,
        store.setting("station"),
        store.setting("reference") or "",
    )


def _require_compatible(sources: list[Store]) -> None:
    first = sources[0]
    for other in sources[1:]:
        pair = f"{first.path.name} and {other.path.name} cannot be merged"
        if first.setting("synthetic") != other.setting("synthetic"):
            raise SigcapError(f"{pair}: only one of them is synthetic.")
        for name in _SETTINGS_THAT_MUST_AGREE:
            values = [json.dumps(getattr(store.protocol, name)) for store in (first, other)]
            if values[0] != values[1]:
                raise SigcapError(f"{pair}: their protocols set {name} to {' and '.join(values)}.")


def _merged_settings(sources: list[Store], name: str) -> dict[str, object]:
    def values_of(setting: str) -> list[object]:
        return [source.setting(setting) for source in sources]

    ids = sorted({source.id for source in sources})
    folders = [folder for source in sources for folder in source.setting("backup_folders") or []]
    return {
        **{name: values_of(name)[0] for name in ("created", "station", "synthetic", "protocol")},
        "id": ids[0] if len(ids) == 1 else hashed_id("".join(ids).encode()),
        "name": name,
        "reference": next(filter(None, values_of("reference")), None),
        "closed": all(values_of("closed")),
        # Keep only the folders that exist on this computer.
        "backup_folders": [folder for folder in dict.fromkeys(folders) if Path(folder).is_dir()],
    }


@contextmanager
def _attached(source: Store, merged: Store) -> Iterator[None]:
    key = key_literal(source.passphrase)
    merged.execute(f"ATTACH ? AS source KEY {key}", uri(source.path, "ro"))
    yield
    merged.execute("DETACH source")


def _copy_rows(source: Store, merged: Store) -> None:
    with _attached(source, merged), merged.transaction():
        for table in _APPEND_ONLY_TABLES:
            merged.run(f"INSERT OR IGNORE INTO main.{table} SELECT * FROM source.{table}")
        for table in _MUTABLE_TABLES:
            names = merged.column("SELECT name FROM pragma_table_info(?, 'main')", table)
            ours, theirs = ", ".join(names), ", ".join(f"excluded.{name}" for name in names)
            merged.run(
                f"INSERT INTO main.{table} SELECT * FROM source.{table} WHERE true"
                f" ON CONFLICT DO UPDATE SET ({ours}) = ({theirs})"
                f" WHERE (excluded.changed, json_array({theirs})) > (changed, json_array({ours}))"
            )
        description = source.id, source.setting("name"), json.dumps(source.setting("protocol"))
        merged.run("INSERT OR IGNORE INTO main.sources VALUES (?, ?, ?)", *description)
        # Log the source as an export, so that a later withdrawal says it still holds the signer.
        export_id = new_id()
        merged.insert(
            "main.exports", id=export_id, made=now(), path=path_text(source.path), format=STUDY_COPY
        )
        merged.run("INSERT INTO main.exported SELECT id, ? FROM source.people", export_id)


def _reconcile(sources: list[Store], merged: Store, same_people: dict[str, str]) -> None:
    """Apply every source's withdrawals, unite duplicate people, make codes unique, and recount."""
    with merged.transaction():
        for source in sources:
            for row in source.rows("SELECT withdrawn, id FROM signers WHERE withdrawn NOT NULL"):
                merged.run(
                    "UPDATE signers SET withdrawn = min(?1, coalesce(withdrawn, ?1)) WHERE id = ?2",
                    *row,
                )
        for duplicate, first in same_people.items():
            _merge_person(merged, first, duplicate)
        _withdraw_imported_copies(merged)
        erase_withdrawn(merged)
        for issued in merged.column("SELECT issued FROM signers GROUP BY 1 HAVING count(*) > 1"):
            separate_codes(merged, issued)
        recount(merged, *merged.column("SELECT id FROM signers"))


def _withdraw_imported_copies(merged: Store) -> None:
    """Extend a withdrawal to the copies that an import made of the person and their takes."""
    merged.run(
        "UPDATE signers SET withdrawn = gone.withdrawn FROM (SELECT signer, withdrawn"
        f" FROM {COPIES_OF_ERASED} JOIN signers ON signers.id = owner"
        " WHERE role = 'genuine') AS gone WHERE id = gone.signer AND signers.withdrawn IS NULL"
    )
    merged.run(
        f"INSERT OR IGNORE INTO erased SELECT id, coalesce(target, signer) FROM {COPIES_OF_ERASED}"
    )


def _copy_pen_data(source: Store, merged: Store) -> None:
    """Copy in small steps, since a station cannot save while its study is being read."""
    with _attached(source, merged):
        for table in PEN_TABLES:
            rowids = sorted(merged.column(f"SELECT rowid FROM source.{table}"))
            for start in range(0, len(rowids), _TAKES_PER_STEP):
                step = rowids[start : start + _TAKES_PER_STEP]
                merged.run(
                    f"INSERT OR IGNORE INTO main.{table} SELECT * FROM source.{table} AS pen"
                    " WHERE rowid BETWEEN ? AND ?"
                    " AND EXISTS (SELECT 1 FROM main.takes WHERE id = pen.take)",
                    step[0],
                    step[-1],
                )


def _merge_person(store: Store, first: str, duplicate: str) -> None:
    """Give all of the duplicate's rows to `first`, who is withdrawn if either of them was."""
    # Recorded consent beats the import's default, so drop the duplicate's default.
    store.run(
        "DELETE FROM consents WHERE signer = ? AND version = 'imported' AND published", duplicate
    )
    for table, columns in _SIGNER_ID_COLUMNS.items():
        for column in columns:
            store.run(
                f"UPDATE OR REPLACE {table} SET {column} = ? WHERE {column} = ?", first, duplicate
            )
    store.run(
        "UPDATE signers SET withdrawn = (SELECT min(withdrawn) FROM signers WHERE id IN (?1, ?2))"
        " WHERE id = ?1",
        first,
        duplicate,
    )
    store.run("DELETE FROM signers WHERE id = ?", duplicate)
