"""Which code this is, so that nothing cached outlives the code or the norms that made it."""

import hashlib
from functools import cache
from importlib.metadata import version
from pathlib import Path


@cache
def code_digest() -> str:
    """A digest of the version, which is all that a bundle shows, and of the sources and data."""
    digest = hashlib.sha256(version("sigcap").encode())
    for path in sorted(Path(__file__).parent.rglob("*")):
        if path.suffix in (".py", ".json"):
            digest.update(path.read_bytes())
    return digest.hexdigest()[:12]
