"""A data set's `manifest.csv` and `signers.csv`.

The manifest says whose each file is, and keeps what the file's format cannot hold.
"""

import hashlib
import re
from collections.abc import Iterable, Iterator, Set
from dataclasses import replace
from itertools import compress
from pathlib import Path
from typing import NamedTuple

import numpy as np

from sigcap.arrays import runs
from sigcap.capture.samples import Source
from sigcap.corpus import UID, ForgeryKind, Take
from sigcap.exchange.columns import TAKE_COLUMNS, TASK, Cells
from sigcap.formats.label_columns import (
    LABEL_COLUMNS,
    SIGNER_HEADINGS,
    StatedLabel,
    plain_spelling,
    stated_labels,
    without_decimals,
)
from sigcap.formats.parsing import file_error, quoted
from sigcap.formats.tables import CsvTable, columns_in, read_table
from sigcap.signature import Signature

MANIFEST, SIGNERS = "manifest.csv", "signers.csv"
README, DATA_PACKAGE = "README.md", "datapackage.json"
RAW_FOLDER, TASK_FOLDER, PROTOCOL_FOLDER = "raw", "tasks", "protocol"
CONFIDENTIAL = "NOT-FOR-PUBLICATION.txt"  # In a writer's folder, which may be copied on its own.
NORMS = "sigcap-reference.json"  # Only in the export of a study that has adopted norms.
_FILE_COLUMN = {"file": ("path", "filename", "file_path")}
_REQUIRED_COLUMNS = _FILE_COLUMN | {"signer": SIGNER_HEADINGS}
_UNLISTED = {"file", "duration_s", "channels", *LABEL_COLUMNS}
_LISTING_COLUMNS = {column.name for column in TAKE_COLUMNS} - _UNLISTED
_OPTIONAL_COLUMNS = LABEL_COLUMNS | dict.fromkeys(_LISTING_COLUMNS, ())
_UID_RULE = "32 hexadecimal digits, or empty"
_COUNT_OR_EMPTY = re.compile(r"[0-9]{0,6}")
_KINDS, _SOURCES = ("", *ForgeryKind), ("", *Source)


class Placement(NamedTuple):
    """How positions were moved to suit a format: written = (true + shift) * zoom."""

    x_shift: float = 0
    y_shift: float = 0
    zoom: float = 1

    def apply(self, signature: Signature) -> Signature:
        if self == _UNMOVED:
            return signature
        x, y = (signature.x + self.x_shift) * self.zoom, (signature.y + self.y_shift) * self.zoom
        return replace(signature, x=x, y=y)


_UNMOVED = Placement()


class Listing(NamedTuple):
    """What a manifest says of a file, apart from whose it is."""

    take: str
    kind: ForgeryKind | None
    device: str
    source: str
    units: str
    bridged: str
    placement: Placement
    sha256: str
    uid: str
    refiled: int

    def require_unchanged(self, path: Path, content: bytes) -> None:
        if self.sha256 and checksum(content) != self.sha256.lower():
            raise file_error(
                path,
                f"it has changed since {MANIFEST} was written; if that was meant, "
                "empty its sha256 cell there.",
            )

    def restore(self, signature: Signature) -> Signature:
        """Undo the placement of a signature just read, and restore its units and bridged points."""
        placement, bridged = self.placement, signature.bridged
        in_mm = self.units == "mm" if self.units else signature.in_mm
        if placement == _UNMOVED and not self.bridged and in_mm == signature.in_mm:
            return signature
        if self.bridged:
            bridged = np.zeros(len(signature), bool)
            for first, last in re.findall(r"(\d{1,9})\.\.(\d{1,9})", self.bridged):
                bridged[int(first) : int(last) + 1] = True
        return replace(
            signature,
            x=signature.x / placement.zoom - placement.x_shift,
            y=signature.y / placement.zoom - placement.y_shift,
            bridged=bridged,
            in_mm=in_mm,
        )


def protocol_file(version: int) -> str:
    return f"{PROTOCOL_FOLDER}/version-{version}.toml"


def checksum(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def manifest_cells(
    content: bytes, signer: str, role: str, take: Take, placement: Placement
) -> Cells:
    """A take's cells of TAKE_COLUMNS, but for the file's name."""
    signature = take.signature
    extras = (
        name for name in ("pressure", "azimuth", "altitude") if getattr(signature, name) is not None
    )
    return {
        "signer": signer,
        "take": take.id,
        "role": role,
        "forger": take.forger,
        "session": take.session,
        "kind": take.kind,
        "device": take.device,
        "source": take.source,
        "duration_s": signature.duration,
        "units": "mm" if signature.in_mm else "device",
        "channels": " ".join(("x", "y", *extras)),
        "bridged": " ".join(f"{first}..{stop - 1}" for first, stop in runs(signature.bridged)),
        **placement._asdict(),
        "sha256": checksum(content),
        "uid": take.uid,
        "refiled": take.refiled,
    }


def manifest_in(folder: Path) -> Path | None:
    """A folder's `manifest.csv`, if it has sigcap's columns: other programs use the name too."""
    paths = (folder / name for name in (MANIFEST, "Manifest.csv", "MANIFEST.CSV", "MANIFEST.csv"))
    return next(filter(is_manifest, paths), None)


def is_manifest(path: Path) -> bool:
    return not is_blank(path) and columns_in(path, _REQUIRED_COLUMNS, {}) is not None


def is_blank(path: Path) -> bool:
    """Whether there is no such table, or it has at most a header."""
    if not path.is_file():
        return True
    with path.open("rb") as file:
        return sum(bool(re.search(rb"\w", line)) for line in file.read(4096).splitlines()) < 2


def lists_labels(path: Path) -> bool:
    """Whether a table has a column of files and one of labels, as a manifest has."""
    return path.is_file() and bool(columns_in(path, _FILE_COLUMN, LABEL_COLUMNS))


def is_beside_signatures(file: str) -> bool:
    """Whether a path from a manifest's folder is one where an export keeps its other files."""
    folders = RAW_FOLDER, TASK_FOLDER, PROTOCOL_FOLDER
    return file in (README, DATA_PACKAGE) or file.partition("/")[0] in folders


def read_manifest(path: Path) -> Iterator[tuple[str, StatedLabel, Listing]]:
    """Each signature's file (relative to the manifest), label and other cells."""
    table = _without_tasks(read_table(path, _REQUIRED_COLUMNS, _OPTIONAL_COLUMNS))
    columns = {
        name: table.texts(name) if name in table else [""] * len(table)
        for name in (*_REQUIRED_COLUMNS, *_LISTING_COLUMNS)
    }
    for name in ("kind", "source", "units"):
        columns[name] = [cell.lower() for cell in columns[name]]
    columns["refiled"] = list(map(without_decimals, columns["refiled"]))
    if "uid" not in table and "sha256" in table:  # As sigcap 0.1.0 wrote it.
        columns["uid"] = [take if UID.fullmatch(take) else "" for take in columns["take"]]
    shifts_and_zooms = [
        table.numbers(name, default).tolist() if name in table else [default] * len(table)
        for name, default in _UNMOVED._asdict().items()
    ]
    labels = stated_labels(table, verbatim="sha256" in table)
    _check_cells(table, columns, shifts_and_zooms[-1])
    listings = map(
        Listing,
        columns["take"],
        (ForgeryKind(kind) if kind else None for kind in columns["kind"]),
        columns["device"],
        (source or Source.IMPORTED for source in columns["source"]),
        columns["units"],
        columns["bridged"],
        map(Placement, *shifts_and_zooms),
        columns["sha256"],
        (uid.lower() for uid in columns["uid"]),
        (int(count or 0) for count in columns["refiled"]),
    )
    files = (file.replace("\\", "/").removeprefix("./") for file in columns["file"])
    return zip(files, labels, listings, strict=True)


def read_signers(path: Path, listed: Set[str]) -> tuple[set[str], dict[str, str]]:
    """Who in a signers table did not consent to publication, and the uids of those who have one.

    A refusal reaches the people `listed` in the manifest even if it spells them a little otherwise.
    """
    table = read_table(path, {"signer": ()}, {"published": (), "uid": ()})
    signers = table.texts("signer")
    answers = table.flags("published") if "published" in table else [True] * len(table)
    uids = table.texts("uid") if "uid" in table else [""] * len(table)
    for row, uid in enumerate(uids):
        if not _is_uid_or_empty(uid):
            raise table.error(row, f"the uid {quoted(uid)} must be {_UID_RULE}.")
    refused = {signer for signer, agreed in zip(signers, answers, strict=True) if not agreed}
    if "" in refused:
        raise table.error(signers.index(""), "the signer is missing.")
    unmatched = {plain_spelling(signer).casefold() for signer in refused - listed}
    return (
        refused | {name for name in listed if plain_spelling(name).casefold() in unmatched},
        {signer: uid.lower() for signer, uid in zip(signers, uids, strict=True) if uid},
    )


def _without_tasks(table: CsvTable) -> CsvTable:
    roles = [role.lower() for role in table.texts("role")] if "role" in table else []
    if TASK not in roles:
        return table
    kept = [role != TASK for role in roles]
    cells = {name: list(compress(column, kept)) for name, column in table.cells.items()}
    return replace(table, cells=cells, lines=list(compress(table.lines, kept)))


def _is_uid_or_empty(cell: str) -> bool:
    return not cell or bool(UID.fullmatch(cell.lower()))


def _check_cells(table: CsvTable, columns: dict[str, list[str]], zooms: list[float]) -> None:
    rules: dict[str, tuple[Iterable[object], str]] = {
        "file": (columns["file"], "a path"),
        "signer": (columns["signer"], "a name or a code"),
        "kind": ((kind in _KINDS for kind in columns["kind"]), _one_of(_KINDS)),
        "source": ((source in _SOURCES for source in columns["source"]), _one_of(_SOURCES)),
        "zoom": ((1e-30 < zoom < 1e30 for zoom in zooms), "above 0"),
        "uid": (map(_is_uid_or_empty, columns["uid"]), _UID_RULE),
        "refiled": (map(_COUNT_OR_EMPTY.fullmatch, columns["refiled"]), "a whole number"),
    }
    for name, (verdicts, expected) in rules.items():
        for row, is_valid in enumerate(verdicts):
            if not is_valid:
                cell = quoted(columns[name][row])
                raise table.error(row, f"the {name} {cell} must be {expected}.")


def _one_of(choices: Iterable[str]) -> str:
    return f"one of {', '.join(filter(None, choices))}"
