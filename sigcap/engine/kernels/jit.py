"""How every kernel is compiled."""

import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import platformdirs

Function = TypeVar("Function", bound=Callable[..., object])

# Reordering lets sums vectorise. Infinities must keep their meaning, so not all of fastmath.
_FAST_MATH = {"arcp", "contract", "nsz", "reassoc"}

# numba would keep kernels beside their source, and where Windows forbids that it tries for hours.
# It also misses a change in an inlined kernel's file, so the folder is named after all of them.
_SOURCES = b"".join(path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py")))
_CACHE = platformdirs.user_cache_path("sigcap", False) / f"kernels-{zlib.crc32(_SOURCES):08x}"

_kernels: list[Any] = []


def kernel(function: Function) -> Function:
    """Compile on first call, keep the result on disk, and release the GIL while running.

    Without inlining, a kernel calls differently optimised copies of the others when freshly
    compiled and when loaded from disk, and the first run's last digits differ from later ones'.
    """
    compiler = numba.njit(
        cache=True, nogil=True, fastmath=_FAST_MATH, error_model="numpy", forceinline=True
    )
    chosen = numba.config.CACHE_DIR  # By NUMBA_CACHE_DIR, for the whole program.
    numba.config.CACHE_DIR = chosen or str(_CACHE)
    try:
        _kernels.append(compiler(function))
    finally:
        numba.config.CACHE_DIR = chosen
    return cast(Function, _kernels[-1])


def has_compiled() -> bool:
    """Whether this process has had to compile a kernel, and not merely load it from disk."""
    return any(each.stats.cache_misses for each in _kernels)
