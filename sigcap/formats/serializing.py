"""What the formats share when writing: which points to write, and numbers as text."""

from collections.abc import Sequence

import numpy as np

from sigcap.arrays import Bools, Floats
from sigcap.signature import Signature


def points_to_write(signature: Signature) -> Bools:
    """All points but those bridged over a lift, which a reader bridges again."""
    return signature.contact | ~signature.bridged


def points_to_write_with_lift_ends(signature: Signature) -> Bools:
    """Also each lift's first and last point, for formats that cannot mark a new stroke."""
    kept = np.pad(points_to_write(signature), 1)
    return kept[:-2] | kept[1:-1] | kept[2:]


def or_zeros(signature: Signature, channel: Floats | None) -> Floats:
    """The channel, or zeros if it is absent, for formats whose columns are fixed."""
    return np.zeros(len(signature)) if channel is None else channel


def position_decimals(signature: Signature) -> int:
    """Decimals that resolve the signature's size to five digits or more, whatever its units."""
    size = max(np.ptp(signature.x), np.ptp(signature.y)) or 1
    return int(np.clip(6 - np.log10(size), 4, 12))


def as_text(rows: Floats, decimals: Sequence[int], separator: str, end: str = "\n") -> bytes:
    """Rows of numbers, each column with its own count of decimals."""
    row_format = separator.join(f"%.{places}f" for places in decimals) + end
    return row_format.encode() * len(rows) % tuple(rows.ravel().tolist())
