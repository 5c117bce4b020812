"""Checking what a program passes to the library, against the annotations of what it calls."""

import inspect
import math
import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from enum import Enum
from functools import cache, wraps
from numbers import Real
from pathlib import Path
from types import NoneType, UnionType
from typing import Any, ParamSpec, TypeVar, get_args, get_origin

import numpy as np

from sigcap.errors import SigcapError
from sigcap.signature import Signature, checked

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

_LISTS = (Iterable, Sequence)
_WORDS: dict[object, str] = {
    NoneType: "None",
    bool: "True or False",
    int: "a whole number, 0 or more",
    float: "a finite number",
    str: "text",
    os.PathLike: "a path",
    Callable: "a function",
}


def checks_arguments(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """Decorate a public function, so that an argument unlike its annotation is a SigcapError.

    Signatures must be well formed, a `float` finite, and an `int` 0 or more, since every one here
    is a count, an index or a seed. Iterables arrive as lists, and an enum's value as its member.
    """
    parameters = inspect.signature(function)

    @cache
    def annotations() -> dict[str, Any]:
        """Read at the first call, when a class that names itself in quotes exists."""
        return {
            name: _named(wanted, function) if isinstance(wanted, str) else wanted
            for name, wanted in function.__annotations__.items()
            if name != "return"
        }

    @wraps(function)
    def checking(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
        call = parameters.bind(*args, **kwargs)
        for name, wanted in annotations().items():
            if name in call.arguments:
                call.arguments[name] = conformed(call.arguments[name], wanted, name)
        return function(*call.args, **call.kwargs)

    return checking


def _named(annotation: str, function: Callable[..., object]) -> Any:
    """A quoted annotation. A class that is imported only for type checks is known by its name."""
    try:
        return eval(annotation, function.__globals__)
    except NameError:
        return _ByName(annotation, (), {})


class _ByName(type):
    def __instancecheck__(cls, value: object) -> bool:
        return any(base.__name__ == cls.__name__ for base in type(value).__mro__)


def conformed(value: Any, wanted: Any, name: str) -> Any:
    """`value` as the type `wanted`, or a SigcapError that calls it `name`."""
    if wanted is Signature and isinstance(value, Signature):
        return checked(value, f"The signature `{name}`")
    choices = get_args(wanted) if isinstance(wanted, UnionType) else (wanted,)
    for choice in choices:
        kind = get_origin(choice) or choice
        if not _fits(value, kind):
            continue
        if kind in _LISTS:
            (each,) = get_args(choice)
            return [conformed(item, each, f"{name}[{index}]") for index, item in enumerate(value)]
        if kind is Signature:
            return conformed(value, kind, name)
        if os.PathLike[str] in choices and isinstance(value, str | os.PathLike):
            _require_reachable(value)
        return kind(value) if kind in (bool, int, float) or issubclass(kind, Enum) else value
    expected = " or ".join(map(_in_words, choices))
    raise SigcapError(f"`{name}` must be {expected}, not {_described(value)}.")


def _fits(value: Any, kind: Any) -> bool:
    if kind in _LISTS:
        is_scalar = isinstance(value, np.ndarray) and not value.ndim
        return isinstance(value, Iterable) and not (is_scalar or isinstance(value, str | bytes))
    if kind is bool:
        return isinstance(value, int | np.integer | np.bool_) and value in (0, 1)
    if kind in (int, float):
        if isinstance(value, bool) or not isinstance(value, Real):
            return False
        number: Any = value
        return -math.inf < number < math.inf and (kind is float or 0 <= number == int(number))
    if kind is os.PathLike:
        return isinstance(value, os.PathLike) and isinstance(os.fspath(value), str)
    if issubclass(kind, Enum):
        return isinstance(value, kind | str) and value in list(kind)
    return isinstance(value, kind)


def _require_reachable(path: str | os.PathLike[str]) -> None:
    """Whether a path has to exist is for the function to say."""
    try:
        os.stat(path)  # noqa: PTH116
    except (FileNotFoundError, NotADirectoryError):
        pass
    except (OSError, ValueError) as error:
        from sigcap.files import require_possible  # Not at the top, to keep `import sigcap` quick.

        require_possible(Path(path))
        cause = getattr(error, "strerror", error)
        raise SigcapError(f"The path {os.fspath(path)!r} cannot be used: {cause}.") from error


def _in_words(wanted: Any) -> str:
    kind = get_origin(wanted) or wanted
    if kind in _LISTS:
        (each,) = get_args(wanted)
        return "a list of text" if each is str else f"a list of {each.__name__}s"
    if issubclass(kind, Enum):
        return f"one of {', '.join(repr(member.value) for member in kind)}"
    return _WORDS.get(kind, f"a {kind.__name__}")


def _described(value: object) -> str:
    """Numbers as they are, and all else by its type: text could be a passphrase."""
    if value is None or isinstance(value, Real):
        return str(value)
    return "a mapping" if isinstance(value, Mapping) else f"one {type(value).__name__}"
