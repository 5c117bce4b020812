"""Loads the engine's kernels, or compiles them, before the first signer needs them."""


def warm_up() -> None:
    import sigcap.engine.kernels.jit  # noqa: F401
