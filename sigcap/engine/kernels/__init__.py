"""The numba kernels: plain loops over arrays that the engine's public functions have validated.

Start at `hmm`, which fits the writer model by Baum-Welch and defines the notation. Its E-step goes
through `mixture` (emission densities), `viterbi` (best paths) and `posterior` (forward-backward),
over the cells that `trellis` lays out and `pruning` chooses. `dtw` aligns sequences. Both work on
explicit `vectors`, with their `logarithms` and `scans`. `motion` and `holistic` make the verifiers'
features, `shape` measures the ink, and `jit` says how all are compiled.

Reach them as attributes (`kernels.hmm.fit`). Each module is then imported on first use, so
the window, which leaves computing to another process, never pays for importing numba.
"""

from importlib import import_module
from types import ModuleType
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from sigcap.engine.kernels import dtw as dtw
    from sigcap.engine.kernels import hmm as hmm
    from sigcap.engine.kernels import holistic as holistic
    from sigcap.engine.kernels import motion as motion
    from sigcap.engine.kernels import shape as shape
    from sigcap.engine.kernels import vectors as vectors
    from sigcap.engine.kernels import viterbi as viterbi


def __getattr__(name: str) -> ModuleType:
    if name.startswith("_"):
        raise AttributeError(name)
    return import_module(f"{__name__}.{name}")
