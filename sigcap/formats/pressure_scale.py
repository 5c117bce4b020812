"""Pressure in files that do not say what their tablet's full scale is."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace

import numpy as np

from sigcap.arrays import Floats
from sigcap.signature import Signature


@dataclass(frozen=True, eq=False, repr=False, slots=True)
class _Guessed(Signature):
    full: float = 1.0


def guess_full(levels: Floats) -> float:
    """Pressure above 1 has 1024, 2048, 4096... levels: the fewest that hold these."""
    top = levels.max()
    return 1.0 if top <= 1.001 else float(2 ** max(10, np.ceil(np.log2(top))) - 1)


def with_guess(signature: Signature, levels: Floats) -> Signature:
    """Note that the signature's pressure is `levels` on a guessed scale."""
    full = guess_full(levels)
    if full == 1 or signature.pressure is None:
        return signature
    values = (getattr(signature, each.name) for each in fields(Signature))
    return replace(_Guessed(*values), full=full)


def on_one_scale(signatures: Sequence[Signature]) -> list[Signature]:
    """Give one writer's takes the largest of their guesses: a light take proves no smaller one."""
    full = max((each.full for each in signatures if isinstance(each, _Guessed)), default=1.0)
    return [
        replace(each, pressure=each.pressure * each.full / full, full=full)
        if isinstance(each, _Guessed) and each.pressure is not None
        else each
        for each in signatures
    ]
