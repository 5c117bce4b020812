"""What the formats share when writing: which points to write, and numbers as text."""

from collections.abc import Sequence

import numpy as np

from sigcap.arrays import Bools, Floats
from sigcap.signature import Signature


def recorded(signature: Signature) -> Bools:
    """The points to write: all but those bridged over a lift, which a reader bridges again."""
    return signature.contact | ~signature.bridged


def recorded_with_lifts(signature: Signature) -> Bools:
    """Those, and each lift's first and last point, for formats that cannot mark a new stroke."""
    kept = np.pad(recorded(signature), 1)
    return kept[:-2] | kept[1:-1] | kept[2:]


def or_zeros(signature: Signature, channel: Floats | None) -> Floats:
    """A channel for a format that has a column for it whether the device did or not."""
    return np.zeros(len(signature)) if channel is None else channel


def position_decimals(signature: Signature) -> int:
    """Enough for five digits across the signature, whose units may be anything, even metres."""
    size = max(np.ptp(signature.x), np.ptp(signature.y)) or 1
    return int(np.clip(6 - np.log10(size), 4, 12))


def as_text(rows: Floats, decimals: Sequence[int], separator: str, end: str = "\n") -> bytes:
    """Rows of numbers, each column with its own count of decimals."""
    row_format = separator.join(f"%.{places}f" for places in decimals) + end
    return (row_format * len(rows) % tuple(rows.ravel().tolist())).encode()
