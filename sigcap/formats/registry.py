"""Reading one signature file: the table of formats, and how a file's format is recognised."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path, PurePath

import numpy as np

from sigcap.arguments import checks_arguments
from sigcap.errors import SigcapError
from sigcap.formats import (
    bdalab,
    deepsign,
    inkml,
    iso19794,
    mcyt,
    mobisig,
    plain_csv,
    sigcomp2009,
    sigcomp2011,
    svc2004,
    take_tables,
    txyp,
)
from sigcap.formats.labels import Label
from sigcap.formats.options import NO_OPTIONS, ReadOptions
from sigcap.formats.parsing import FileError, file_error, quoted, read_bytes
from sigcap.formats.points import FilePoints
from sigcap.formats.reading import Reading, interpret
from sigcap.signature import Signature

_HEAD_BYTES = 4096
# If the content fits no format, this reader is tried, since its error will say what is wrong.
_FALLBACK_BY_SUFFIX = {".csv": "csv", ".tsv": "csv", ".xml": "inkml"}


@dataclass(frozen=True, slots=True)
class Format:
    name: str
    read: Callable[[Path, bytes], FilePoints]  # From a file and its content.
    resembles: Callable[[bytes], bool]  # Whether a file with these first bytes could be one.
    suffix: str | None = None  # Only if none but signature files use it.
    label: Callable[[PurePath], Label | None] | None = None  # If its file names carry labels.
    has_pressure_scale: bool = False  # Whether it is the same in all of the format's files.


FORMATS = {
    row.name: row
    for row in (
        Format("svc2004", svc2004.read, svc2004.resembles, None, svc2004.label, True),
        Format(
            "sigcomp2009", sigcomp2009.read, sigcomp2009.resembles, ".hwr", sigcomp2009.label, True
        ),
        Format("sigcomp2011", sigcomp2011.read, sigcomp2011.resembles, ".hwr", sigcomp2011.label),
        Format("mcyt", mcyt.read, mcyt.resembles, ".fpg", mcyt.label, True),
        Format("deepsign", deepsign.read, deepsign.resembles, None, deepsign.label),
        Format("mobisig", mobisig.read, mobisig.resembles, None, mobisig.label),
        Format("txyp", txyp.read, txyp.resembles, ".txyp"),
        Format("svc", bdalab.read, bdalab.resembles, ".svc"),
        Format("inkml", inkml.read, inkml.resembles, ".inkml"),
        Format("iso", iso19794.read, iso19794.resembles, ".sdi"),
        Format("csv", plain_csv.read, plain_csv.resembles),
    )
}
_BY_SUFFIX = {row.suffix: row for row in reversed(FORMATS.values())}  # The first that has each.


@checks_arguments
def read(
    path: str | os.PathLike[str],
    format: str | None = None,
    *,
    y_down: bool | None = None,
    rate_hz: float | None = None,
    pressure_max: float | None = None,
    angle_unit: str | None = None,
) -> Signature:
    """Read the signature in one file.

    Parameters
    ----------
    path : str or path-like
    format : str, optional
        One of svc2004, sigcomp2009, sigcomp2011, mcyt, deepsign, mobisig, txyp, svc, inkml, iso
        and csv. By default the file's name decides, and then its content.
    y_down : bool, optional
        Whether y runs down in the file, as on a screen. By default, as its format has it, or up.
    rate_hz : float, optional
        Samples a second, for a file with no usable clock. It overrules a guess at the clock's unit.
    pressure_max : float, optional
        The value in the file that means full pressure. If the file does not say, it is guessed.
    angle_unit : {"deg", "decideg", "rad"}, optional
        The unit of the pen's angles: degrees, tenths of a degree or radians.

    Returns
    -------
    Signature
        At 100 Hz, with y up, pressure from 0 to 1 and angles in degrees. Positions are in
        millimetres where the file allows (see `Signature.in_mm`). A channel that the file lacks,
        or fills with zeros, is None.

    Raises
    ------
    SigcapError
        If the file is damaged or too large, or its format is unknown or ambiguous. The message
        names the file, and the line where there is one.

    Examples
    --------
    >>> from pathlib import Path
    >>> import sigcap
    >>> _ = Path("line.csv").write_text("t_ms,x_mm,y_mm\\n0,0,0\\n20,2,1\\n40,4,2\\n")
    >>> signature = sigcap.read("line.csv")
    >>> len(signature), signature.in_mm, signature.pressure
    (5, True, None)
    """
    path = Path(path)
    if path.is_dir():
        raise SigcapError(f"{path} is a folder: `sigcap.load` reads those.")
    options = ReadOptions(
        format, y_down=y_down, rate_hz=rate_hz, pressure_max=pressure_max, angle_unit=angle_unit
    )
    is_csv = format_of(path, _head(path), options).name == "csv"
    is_table = is_csv and take_tables.has_take_columns(path)
    if is_table and (count := len(take_tables.read_takes(path))) > 1:
        raise file_error(path, f"it holds {count:,} takes: `sigcap.load` reads such tables.")
    return read_file(path, options).signature


def read_file(path: Path, options: ReadOptions = NO_OPTIONS) -> Reading:
    """A file's signature, and how it was understood. A fault in the file is a FileError."""
    return parse_file(path, read_bytes(path), options)


def parse_file(path: Path, content: bytes, options: ReadOptions) -> Reading:
    """As `read_file`, for a file that has been read."""
    format = format_of(path, content, options)
    with naming_faults(path, format):
        return interpret(format.read(path, content), format.name, options)


def format_of(path: Path, content: bytes, options: ReadOptions) -> Format:
    """The format that is stated, or else that of the file's name, or else of its first bytes."""
    if options.format:
        return format_named(options.format)
    named, head = by_name(path)[0], content[:_HEAD_BYTES]
    if named is None:
        return _format_from_content(path, head)
    # Both SigComps use `.hwr`, and a renamed file of one may look like the other's.
    rivals = (row for row in FORMATS.values() if named.suffix and row.suffix == named.suffix)
    return next((row for row in rivals if row.resembles(head)), named)


@contextmanager
def naming_faults(path: Path, format: Format) -> Iterator[None]:
    """Turn any error in reading into a FileError, which names the file and a likelier format."""
    try:
        with np.errstate(over="ignore", invalid="ignore"):  # What overflows is refused later.
            yield
    except FileError as error:
        raise FileError(f"{error}{_format_hint(path, format)}") from error
    except SigcapError as error:
        cause = str(error)[0].lower() + str(error)[1:]
        raise file_error(path, cause + _format_hint(path, format)) from error


def format_named(name: str) -> Format:
    if name.lower() not in FORMATS:
        raise SigcapError(f"There is no format {name!r}: choose from {', '.join(FORMATS)}.")
    return FORMATS[name.lower()]


def by_name(file: PurePath) -> tuple[Format | None, Label | None]:
    """The format that a file's name belongs to, and the label that the name carries."""
    for row in FORMATS.values():
        if row.label and (label := row.label(file)):
            return row, label
    return _BY_SUFFIX.get(file.suffix.lower()), None


def by_content(path: Path) -> list[Format]:
    """The formats that a file could be in, going by its first lines."""
    head = _head(path)
    return [row for row in FORMATS.values() if row.resembles(head)]


def _head(path: Path) -> bytes:
    """A file's first bytes, or none if it cannot be read."""
    with suppress(OSError):
        if path.is_file():
            with path.open("rb", buffering=0) as file:
                return file.read(_HEAD_BYTES)
    return b""


def _format_from_content(path: Path, head: bytes) -> Format:
    fallback = _FALLBACK_BY_SUFFIX.get(path.suffix.lower())
    if mobisig.resembles(head):
        return FORMATS["mobisig"]
    if fallback == "csv" and plain_csv.resembles(head):  # Even if headed T X Y P, as any may be.
        return FORMATS["csv"]
    if txyp.resembles(head):
        return FORMATS["txyp"]
    candidates = by_content(path)
    if len(candidates) == 1:
        return candidates[0]
    content = read_bytes(path)  # Raises the clearer error for a missing, empty or oversized file.
    if candidates:
        raise file_error(path, f"it could be {_joined_names(candidates)}; say which with --format.")
    if fallback:
        return FORMATS[fallback]
    opening = content[:_HEAD_BYTES].decode("utf-8-sig", "replace").strip().partition("\n")[0]
    raise file_error(
        path,
        f"it begins {quoted(opening)}, and is in none of the formats ({', '.join(FORMATS)}). "
        "Name its format with --format, or save it as a CSV headed t_ms, x, y and pressure.",
    )


def _format_hint(path: Path, tried: Format) -> str:
    candidates = by_content(path)
    if not candidates or tried in candidates:
        return ""
    return f" It looks like {_joined_names(candidates)}, not {tried.name}."


def _joined_names(formats: list[Format]) -> str:
    return " or ".join(format.name for format in formats)
