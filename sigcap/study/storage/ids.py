"""The ids of studies, signers, takes and other rows: 32 hexadecimal digits."""

import hashlib
import uuid


def new_id() -> str:
    """A random, globally unique id."""
    return uuid.uuid4().hex


def hashed_id(content: str) -> str:
    """An id that is equal for equal content."""
    return hashlib.sha256(content.encode(errors="backslashreplace")).hexdigest()[:32]
