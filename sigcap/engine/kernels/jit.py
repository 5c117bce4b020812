"""How every kernel is compiled."""

from collections.abc import Callable
from typing import TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., object])

# Reordering lets sums vectorise. Infinities must keep their meaning, so not all of fastmath.
_FAST_MATH = {"arcp", "contract", "nsz", "reassoc"}


def kernel(function: Function) -> Function:
    """Compile on first call, keep the result on disk, and release the GIL while running.

    Without inlining, a kernel calls differently optimised copies of the others when freshly
    compiled and when loaded from disk, and the first run's last digits differ from later ones'.
    """
    compiler = numba.njit(
        cache=True, nogil=True, fastmath=_FAST_MATH, error_model="numpy", forceinline=True
    )
    return cast(Function, compiler(function))
