"""Which of a signer's takes a forger is shown."""

import numpy as np

from sigcap.arrays import Floats
from sigcap.signature import Signature
from sigcap.study.pen_data import read_signature
from sigcap.study.store import Store

_OUTLINE_POINTS = 64


def showable_takes(store: Store, signer_id: str) -> list[str]:
    """The counted genuine takes without findings, or failing those, with mere notes.

    A note on every take, as from a tablet that clips pressure, must not leave a signer unforged.
    """
    query = (
        "SELECT id FROM takes WHERE signer = ? AND role = 'genuine' AND status = 'kept'"
        " AND +severity IS ? ORDER BY made, id"
    )
    return store.column(query, signer_id, None) or store.column(query, signer_id, "note")


def most_typical(store: Store, take_ids: list[str]) -> str:
    """The medoid, by shape at equal shares of the duration and by the duration itself."""
    signatures = [read_signature(store, take_id) for take_id in take_ids]
    outlines = np.array([_outline(signature) for signature in signatures])
    size = np.median([signature.radius for signature in signatures]) or 1.0
    shape = np.abs(outlines[:, None] - outlines).mean(axis=2) / size
    pace = np.log([len(signature) for signature in signatures])
    return take_ids[int((shape + np.abs(pace[:, None] - pace)).sum(axis=1).argmin())]


def _outline(signature: Signature) -> Floats:
    points = np.linspace(0, len(signature) - 1, _OUTLINE_POINTS).astype(int)
    return np.concatenate([axis[points] - axis.mean() for axis in (signature.x, signature.y)])
