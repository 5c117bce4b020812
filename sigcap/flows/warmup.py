"""Loads the engine's kernels, or compiles them, before the first signer needs them."""

import gc


def warm_up() -> None:
    from sigcap.engine.checks import check
    from sigcap.engine.profile import profile_writer
    from sigcap.synthetic import SyntheticSigner

    signatures = SyntheticSigner(seed=0).sign(10)
    check(signatures[0], signatures[5:])
    profile_writer(signatures[:5], signatures[5:])
    gc.collect()
    gc.freeze()  # Searching numba's many objects for garbage would delay a verdict by frames.
