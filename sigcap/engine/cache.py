"""A per-signature cache that survives pickling.

After every take, the live checks send all of a signer's signatures to the background process
again. Sent as `CachedSignature`s, they keep their features there from one job to the next.
"""

import pickle
import uuid
from collections.abc import Callable
from dataclasses import dataclass, field, fields, replace
from functools import cached_property, lru_cache, wraps
from typing import Any, Concatenate, ParamSpec, Self, TypeVar, cast

from sigcap.corpus import Writer
from sigcap.signature import Signature

# For each process: enough for the takes of a signer and of one target, with their forgeries.
_MAX_CACHED_SIGNATURES = 128
_FIELDS = [attribute.name for attribute in fields(Signature)]

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")
AnySignature = TypeVar("AnySignature", bound=Signature)


class CachedSignature(Signature):
    """A signature that stores the result of each `memoized` function called on it.

    The results are not pickled. Instead, unpickling the same signature again in a process returns
    the object from the first time, with the results that it has gathered there.
    """

    @classmethod
    def of(cls, signature: Signature) -> Self:
        """The same signature, with an empty cache."""
        return _sharing_arrays(cls, signature)

    @cached_property
    def results(self) -> dict[object, object]:
        """Each memoized function's result, by the function and its other arguments."""
        return {}

    @cached_property
    def _pickled(self) -> "_PickledSignature":
        return _PickledSignature(uuid.uuid4().int, pickle.dumps(_field_values(self)))

    def __reduce__(self) -> tuple[Any, tuple[object, ...]]:
        return _unpickle_once, (self._pickled,)


def with_cached_signatures(writer: Writer) -> Writer:
    """The same writer, for several measures and verifiers to share what they make of each take."""
    genuine, forged = (
        tuple(replace(take, signature=CachedSignature.of(take.signature)) for take in takes)
        for takes in (writer.genuine_takes, writer.forged_takes)
    )
    return Writer(writer.id, genuine, forged)


def without_cache(signature: Signature) -> Signature:
    """For a memoized result to keep. With the cache, it would keep itself alive in a cycle."""
    return _sharing_arrays(Signature, signature)


def memoized(
    function: Callable[Concatenate[Signature, Arguments], Result],
) -> Callable[Concatenate[Signature, Arguments], Result]:
    """Decorate a function of a signature so that it runs once for each `CachedSignature`.

    It runs again for other further arguments, which must be hashable and take few values. The
    result is shared, so callers must not change it. A plain `Signature` is never cached.
    """

    @wraps(function)
    def cached(signature: Signature, /, *args: Arguments.args, **kw: Arguments.kwargs) -> Result:
        if not isinstance(signature, CachedSignature):
            return function(signature, *args, **kw)
        key = function, args, *kw.items()
        if key not in signature.results:
            signature.results[key] = function(signature, *args, **kw)
        return cast(Result, signature.results[key])

    return cached


@dataclass(frozen=True)
class _PickledSignature:
    """Hashed and compared by `key` alone, so that a look-up need not read the points."""

    key: int
    content: bytes = field(compare=False)


@lru_cache(maxsize=_MAX_CACHED_SIGNATURES)
def _unpickle_once(pickled: _PickledSignature) -> CachedSignature:
    return CachedSignature(*pickle.loads(pickled.content))


def _sharing_arrays(kind: type[AnySignature], signature: Signature) -> AnySignature:
    """The constructor would copy them, which is needless since they are read-only."""
    made = object.__new__(kind)
    for name in _FIELDS:
        object.__setattr__(made, name, getattr(signature, name))
    return made


def _field_values(signature: Signature) -> list[Any]:
    return [getattr(signature, name) for name in _FIELDS]
