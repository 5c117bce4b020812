"""The kinds of export: how each encodes a take, names its file, and moves its positions."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from sigcap.corpus import Take
from sigcap.errors import SigcapError
from sigcap.exchange.destination import FileNames
from sigcap.exchange.manifest import Placement
from sigcap.formats import bdalab, inkml, iso19794, pictures, plain_csv, svc2004
from sigcap.signature import Signature

_TABLET_MM = 320  # What 16 bits hold at a hundredth of a millimetre.


@dataclass(frozen=True, slots=True)
class ExportFormat:
    write: Callable[[Signature], bytes]
    suffix: str
    reach: int | None = None  # Where positions are a tablet's, from 0 to this in a fixed grain.


EXPORT_FORMATS = {
    "csv": ExportFormat(plain_csv.write, ".csv"),
    "svc2004": ExportFormat(svc2004.write, ".TXT", reach=_TABLET_MM),
    "svc": ExportFormat(bdalab.write, ".svc", reach=_TABLET_MM),
    "inkml": ExportFormat(inkml.write, ".inkml"),
    "iso": ExportFormat(iso19794.write, ".sdi", reach=100 * _TABLET_MM),
    "svg": ExportFormat(pictures.write_svg, ".svg"),
    "png": ExportFormat(pictures.write_png, ".png"),
}


class Layout:
    """Where each take of a corpus goes, so that the folders make sense without the manifest."""

    def __init__(self, format: str, writer_ids: list[str]) -> None:
        if format not in EXPORT_FORMATS:
            raise SigcapError(
                f"There is no export as {format!r}: choose from {', '.join(EXPORT_FORMATS)}."
            )
        self.target = EXPORT_FORMATS[format]
        self._names = FileNames()
        self._users = _user_numbers(writer_ids) if format == "svc2004" else None

    def file(
        self, writer_id: str, forged: bool, number: int, session: int | None, forger: str | None
    ) -> str:
        """`session` is None for a writer who has only a first one."""
        if self._users is not None:
            return svc2004.file_name(self._users[writer_id], forged, number)
        name = self._names[writer_id]
        levels = (
            name,
            session is not None and f"session{session}",
            "forgeries" if forged else "genuine",
            forger and self._names[forger],
            f"{name}_{'f' if forged else 'g'}{number:02}{self.target.suffix}",
        )
        return "/".join(level for level in levels if level)


def _user_numbers(writer_ids: list[str]) -> dict[str, int]:
    """The ids themselves if they are distinct numbers, and else a count."""
    if all(name.isascii() and name.isdigit() and len(name) < 10 for name in writer_ids):
        numbers = {name: int(name) for name in writer_ids}
        if len(set(numbers.values())) == len(numbers):
            return numbers
    return {name: number for number, name in enumerate(writer_ids, 1)}


def placements(takes: tuple[Take, ...], reach: int | None) -> list[Placement]:
    """Shift each take onto the tablet, and zoom those not in millimetres alike to fill it."""
    if reach is None:
        return [Placement()] * len(takes)
    signatures = [take.signature for take in takes]
    shifts = list(map(_shift, signatures))
    reaches = [
        max(s.x.max() + x_shift, s.y.max() + y_shift)
        for s, (x_shift, y_shift) in zip(signatures, shifts, strict=True)
        if not s.in_mm
    ]
    zoom = 2.0 ** math.floor(math.log2(reach / max([1e-9, *reaches])))
    return [
        Placement(*shift, 1 if signature.in_mm else zoom)
        for signature, shift in zip(signatures, shifts, strict=True)
    ]


def _shift(signature: Signature) -> tuple[float, float]:
    """A round amount for each axis; none for one that already starts on the tablet."""
    size = max(np.ptp(signature.x), np.ptp(signature.y)) or 1
    step = min(1, 2 ** math.floor(math.log2(size)))
    far = _TABLET_MM if signature.in_mm else 4 * size
    x_shift, y_shift = (
        0 if 0 <= least < far else math.ceil(-least / step) * step
        for least in (signature.x.min(), signature.y.min())
    )
    return x_shift, y_shift
