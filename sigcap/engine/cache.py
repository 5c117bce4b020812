"""Signatures that meet the engine again and again, as a signer's do after every take."""

import pickle
import uuid
from collections.abc import Callable
from dataclasses import dataclass, field, fields
from functools import cached_property, lru_cache, wraps
from typing import Any, Self, TypeVar, cast

from sigcap.signature import Signature

Result = TypeVar("Result")


class CachedSignature(Signature):
    """A signature that keeps what each `memoized` function has made of it.

    Sent to another process again, it arrives as the object that it was there before.
    """

    @classmethod
    def of(cls, signature: Signature) -> Self:
        return cls(*_values(signature))

    @cached_property
    def results(self) -> dict[object, object]:
        return {}

    @cached_property
    def _parcel(self) -> "_Parcel":
        return _Parcel(uuid.uuid4().int, pickle.dumps(_values(self)))

    def __reduce__(self) -> tuple[Any, tuple[object, ...]]:
        return _unpacked, (self._parcel,)


def memoized(function: Callable[[Signature], Result]) -> Callable[[Signature], Result]:
    """Work the result out once for a Familiar signature. Callers must not change it."""

    @wraps(function)
    def recall(signature: Signature) -> Result:
        if not isinstance(signature, CachedSignature):
            return function(signature)
        if function not in signature.results:
            signature.results[function] = function(signature)
        return cast(Result, signature.results[function])

    return recall


@dataclass(frozen=True)
class _Parcel:
    name: int
    content: bytes = field(compare=False)


@lru_cache(maxsize=256)  # A signer's takes and forgeries, and those of their targets.
def _unpacked(parcel: _Parcel) -> CachedSignature:
    return CachedSignature(*pickle.loads(parcel.content))


def _values(signature: Signature) -> list[Any]:
    return [getattr(signature, each.name) for each in fields(signature)]
