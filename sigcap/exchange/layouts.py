"""The export formats: how each encodes a take, names its file, and places its positions."""

import math
import re
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from sigcap.corpus import Take
from sigcap.errors import SigcapError
from sigcap.exchange.manifest import TASK_FOLDER, Placement
from sigcap.formats import bdalab, inkml, iso19794, pictures, plain_csv, svc2004
from sigcap.signature import Signature

_TABLET_MM = 320  # What 16 bits hold at a hundredth of a millimetre.
# Names that Windows reserves, or that would be skipped when the folder is read back.
_RESERVED_NAMES = re.compile(
    r"con|prn|aux|nul|(com|lpt)\d|raw|tasks|protocol|(read[_-]?me|licen[cs]e).*|__macosx"
)


@dataclass(frozen=True, slots=True)
class ExportFormat:
    write: Callable[[Signature], bytes]
    suffix: str
    contents: str  # What a file holds, for the README.
    extent: int | None = None  # The largest position, in a format of tablet coordinates from 0.
    is_picture: bool = False


_PICTURE = (
    "picture of the ink, at true size if the device was calibrated. It gives away the shape "
    "alone, and nothing of speed, pressure or the order of the strokes."
)
EXPORT_FORMATS = {
    "csv": ExportFormat(
        plain_csv.write,
        ".csv",
        "a CSV table with a row for each point. A channel that the device lacks has no column.",
    ),
    "svc2004": ExportFormat(
        svc2004.write,
        ".TXT",
        "in the format of SVC2004. The first line counts the rest. Each of those is a point: x to "
        "the right and y upwards (in 0.01 mm, or in hundredths of the device's units), time (ms), "
        "and a button (0 begins a stroke, 1 is ink and 2 is in the air). If the device has any of "
        "them, azimuth and altitude (0.1 degrees) and pressure (0 to 1023) follow, with zeros for "
        "what it lacks. U1S21 and higher numbers are forgeries, so the 21st genuine take is U1G21.",
        extent=_TABLET_MM,
    ),
    "svc": ExportFormat(
        bdalab.write,
        ".svc",
        "in BDALab's .svc format. The first line counts the rest. Each of those is a point: x to "
        "the right and y upwards (mm, or the device's units), time (s), contact (1 or 0), azimuth "
        "and altitude (0.1 degrees) and pressure (0 to 1), with zeros for what the device lacks.",
        extent=_TABLET_MM,
    ),
    "inkml": ExportFormat(
        inkml.write,
        ".inkml",
        "a W3C InkML document. Its channels are X to the right and Y downwards (mm, or the "
        "device's units), T (ms), and if the device has them F (0 to 1), OA and OE (degrees). "
        "Movement in the air is in penUp traces.",
    ),
    "iso": ExportFormat(
        iso19794.write,
        ".sdi",
        "a record in the full format of ISO/IEC 19794-7:2007, which states its own scales. Its "
        "channels are X, Y, T and S, and if the device has them F, Az and El. It has not been "
        "tested for conformance.",
        extent=100 * _TABLET_MM,
    ),
    "svg": ExportFormat(pictures.write_svg, ".svg", f"an SVG {_PICTURE}", is_picture=True),
    "png": ExportFormat(pictures.write_png, ".png", f"a PNG {_PICTURE}", is_picture=True),
}


class Layout:
    """Names each take's file, so that the folders can be read even without the manifest."""

    def __init__(self, format: str, writer_ids: list[str]) -> None:
        if format not in EXPORT_FORMATS:
            raise SigcapError(
                f"There is no export as {format!r}: choose from {', '.join(EXPORT_FORMATS)}."
            )
        self.format = EXPORT_FORMATS[format]
        self._names = _FileNames()
        self._users = _user_numbers(writer_ids) if format == "svc2004" else None

    def file(
        self, writer_id: str, forged: bool, number: int, session: int | None, forger: str | None
    ) -> str:
        """A take's relative path. `session` is None for a writer who has only session 1."""
        if self._users is not None:
            return svc2004.file_name(self._users[writer_id], forged, number)
        name = self._names[writer_id]
        folders = [name] if session is None else [name, f"session{session}"]
        folders.append("forgeries" if forged else "genuine")
        if forger:
            folders.append(self._names[forger])
        return "/".join(
            [*folders, f"{name}_{'f' if forged else 'g'}{number:02}{self.format.suffix}"]
        )

    def task_file(self, signer: str, task: str, number: int) -> str:
        """No folder has the signer's name, so no reader takes this for their signature."""
        return f"{TASK_FOLDER}/{task}/{self._names[signer]}_{number:02}{self.format.suffix}"


def placements(takes: tuple[Take, ...], extent: int | None) -> list[Placement]:
    """Shift each take into 0..`extent`. Takes in device units also share a zoom that fills it."""
    if extent is None:
        return [Placement()] * len(takes)
    signatures = [take.signature for take in takes]
    shifts = list(map(_shift, signatures))
    farthest = [
        max(signature.x.max() + x_shift, signature.y.max() + y_shift)
        for signature, (x_shift, y_shift) in zip(signatures, shifts, strict=True)
        if not signature.in_mm
    ]
    zoom = 2.0 ** math.floor(math.log2(extent / max([1e-9, *farthest])))
    return [
        Placement(*shift, 1 if signature.in_mm else zoom)
        for signature, shift in zip(signatures, shifts, strict=True)
    ]


class _FileNames:
    """Gives each person a name that any file system accepts, distinct even if case is ignored."""

    def __init__(self) -> None:
        self._names: dict[str, str] = {}
        self._taken: set[str] = set()

    def __getitem__(self, person: str) -> str:
        if person not in self._names:
            name = re.sub(r"[^\w-]+", "_", person).strip("_-")[:40] or "signer"
            if _RESERVED_NAMES.fullmatch(name.lower()):
                name = f"signer-{name}"
            while name.casefold() in self._taken:
                name += f"-{len(self._names) + 1}"
            self._names[person] = name
            self._taken.add(name.casefold())
        return self._names[person]


def _user_numbers(writer_ids: list[str]) -> dict[str, int]:
    """SVC2004's user numbers: the ids if they are distinct numbers, and otherwise 1, 2, 3..."""
    if all(name.isascii() and name.isdigit() and len(name) < 10 for name in writer_ids):
        numbers = {name: int(name) for name in writer_ids}
        if len(set(numbers.values())) == len(numbers):
            return numbers
    return {name: number for number, name in enumerate(writer_ids, 1)}


def _shift(signature: Signature) -> tuple[float, float]:
    """A round shift for each axis, or 0 for an axis whose minimum is already on the tablet."""
    size = max(np.ptp(signature.x), np.ptp(signature.y)) or 1
    step = min(1, 2 ** math.floor(math.log2(size)))
    limit = _TABLET_MM if signature.in_mm else 4 * size
    x_shift, y_shift = (
        0 if 0 <= minimum < limit else math.ceil(-minimum / step) * step
        for minimum in (signature.x.min(), signature.y.min())
    )
    return x_shift, y_shift
