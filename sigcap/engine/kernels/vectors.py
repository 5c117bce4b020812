"""A vector of sixteen 32-bit floats, for kernels whose loops the compiler would not vectorise.

Inside a kernel a vector takes `+`, `-`, `*` and `/` with another or with a number, and the
functions below. LLVM spreads it over one register with AVX-512, two with AVX2 and four with NEON.
Loads and stores take a contiguous float32 array as flat, and check no bounds.
"""

import operator
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from llvmlite import ir
from numba import extending, types
from numba.core.cgutils import get_or_insert_function
from numba.cpython.unsafe.numbers import leading_zeros, trailing_zeros
from numba.extending import lower_builtin, models, register_model, type_callable
from numpy.typing import NDArray

from sigcap.engine.kernels.jit import kernel

LANES = 16
Singles = NDArray[np.float32]
Vector = Any  # It exists only inside kernels.

_IR_VECTOR = ir.VectorType(ir.FloatType(), LANES)
_IR_LANE = ir.IntType(32)
_IR_INTEGERS = ir.VectorType(_IR_LANE, LANES)
_MANTISSA_BITS, _EXPONENT_BIAS = 23, 127


class _VectorType(types.Type):  # type: ignore[misc]
    pass


_VECTOR = _VectorType("sigcap vector")
register_model(_VectorType)(lambda manager, kind: models.PrimitiveModel(manager, kind, _IR_VECTOR))

# An intrinsic is given its arguments' types. It returns a signature, and what emits its code.
Intrinsic = tuple[Any, Callable[[Any, Any, Any, Any], Any]]
intrinsic: Callable[[Callable[..., Intrinsic]], Callable[..., Any]] = extending.intrinsic
_literal_intrinsic: Callable[[Callable[..., Intrinsic]], Callable[..., Any]] = extending.intrinsic(
    prefer_literal=True
)


@kernel
def aligned(size: int) -> Singles:
    """Memory that begins on a cache line, so that no vector straddles two."""
    memory = np.empty(size + LANES, np.float32)
    start = LANES - np.int64(memory.ctypes.data) // 4 % LANES
    return memory[start : start + size]


@kernel
def full(size: int, value: float) -> Singles:
    """`aligned` memory for a whole number of vectors, set to `value`."""
    memory = aligned(size)
    for index in range(0, size, LANES):
        store(memory, index, filled(value))
    return memory


@intrinsic
def filled(_: Any, value: Any) -> Intrinsic:
    """`value` in every lane."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return _as_vector(context, builder, arguments[0], value)

    return _VECTOR(value), emit


@intrinsic
def load(_: Any, array: Any, index: Any) -> Intrinsic:
    """The LANES elements from `index` on."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_address(context, builder, array, *arguments), align=4)

    return _VECTOR(array, types.int64), emit


@intrinsic
def load_several(_: Any, array: Any, index: Any, stride: Any, like: Any) -> Intrinsic:
    """A tuple as long as `like`: `load` at `index`, at `index + stride`, and so on."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        values, at, step, _ = arguments
        loaded = []
        for _ in range(len(like)):
            loaded.append(builder.load(_address(context, builder, array, values, at), align=4))
            at = builder.add(at, step)
        return context.make_tuple(builder, signature.return_type, loaded)

    return types.UniTuple(_VECTOR, len(like))(array, types.int64, types.int64, like), emit


@intrinsic
def store(_: Any, array: Any, index: Any, vector: Any) -> Intrinsic:
    """Write the LANES elements from `index` on."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        builder.store(arguments[2], _address(context, builder, array, *arguments[:2]), align=4)
        return context.get_dummy_value()

    return types.void(array, types.int64, _VECTOR), emit


@_literal_intrinsic
def window(_: Any, first: Any, second: Any, start: Any) -> Intrinsic:
    """LANES lanes of the two vectors end to end, from lane `start`, which is a constant."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        lanes = range(start.literal_value, start.literal_value + LANES)
        return _shuffle(builder, arguments[0], arguments[1], list(lanes))

    return _VECTOR(_VECTOR, _VECTOR, start), emit


@intrinsic
def flipped(_: Any, vector: Any) -> Intrinsic:
    """The lanes in reverse order."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return _shuffle(builder, arguments[0], arguments[0], list(reversed(range(LANES))))

    return _VECTOR(_VECTOR), emit


@intrinsic
def last(_: Any, vector: Any) -> Intrinsic:
    """The number in the last lane."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.extract_element(arguments[0], _IR_LANE(LANES - 1))

    return types.float32(_VECTOR), emit


@intrinsic
def least(_: Any, first: Any, second: Any) -> Intrinsic:
    """The lesser of the two in each lane."""
    return _VECTOR(first, second), _lanewise(partial(_chosen, "<"))


@intrinsic
def greatest(_: Any, first: Any, second: Any) -> Intrinsic:
    """The greater of the two in each lane."""
    return _VECTOR(first, second), _lanewise(partial(_chosen, ">"))


@intrinsic
def below(_: Any, first: Any, second: Any) -> Intrinsic:
    """An integer in which bit k says whether lane k is less in the first than in the second."""

    def bits(builder: Any, a: Any, b: Any) -> Any:
        return builder.bitcast(builder.fcmp_ordered("<", a, b), ir.IntType(LANES))

    return types.uint16(first, second), _lanewise(bits)


@kernel
def marked_lanes(bits: np.uint16) -> tuple[int, int]:
    """The first lane that `below` marked and the one after the last, which is 0 if none is."""
    return int(trailing_zeros(bits)), LANES - int(leading_zeros(bits))


@intrinsic
def root(_: Any, vector: Any) -> Intrinsic:
    """The square root of each lane."""
    return _VECTOR(_VECTOR), _lanewise(partial(_call_llvm, "sqrt"))


@intrinsic
def rounded(_: Any, vector: Any) -> Intrinsic:
    """The nearest whole number to each lane."""
    return _VECTOR(_VECTOR), _lanewise(partial(_call_llvm, "rint"))


@intrinsic
def ldexp(_: Any, vector: Any, exponent: Any) -> Intrinsic:
    """vector * 2 ** exponent. The exponents must be whole, and the results normal numbers."""

    def scaled(builder: Any, value: Any, whole: Any) -> Any:
        shift = builder.shl(builder.fptosi(whole, _IR_INTEGERS), _IR_INTEGERS(_MANTISSA_BITS))
        return builder.bitcast(builder.add(builder.bitcast(value, _IR_INTEGERS), shift), _IR_VECTOR)

    return _VECTOR(_VECTOR, _VECTOR), _lanewise(scaled)


@intrinsic
def exponent_of(_: Any, vector: Any) -> Intrinsic:
    """floor(log2) of each lane, which must be a positive normal number."""

    def exponent(builder: Any, value: Any) -> Any:
        biased = builder.lshr(builder.bitcast(value, _IR_INTEGERS), _IR_INTEGERS(_MANTISSA_BITS))
        return builder.sitofp(builder.sub(biased, _IR_INTEGERS(_EXPONENT_BIAS)), _IR_VECTOR)

    return _VECTOR(_VECTOR), _lanewise(exponent)


@intrinsic
def if_below(_: Any, first: Any, second: Any, then: Any, otherwise: Any) -> Intrinsic:
    """In each lane, `then` if the first is less than the second, and else `otherwise`."""

    def either(builder: Any, a: Any, b: Any, *choices: Any) -> Any:
        return builder.select(builder.fcmp_ordered("<", a, b), *choices)

    return _VECTOR(first, second, then, otherwise), _lanewise(either)


@intrinsic
def summed(_: Any, vector: Any) -> Intrinsic:
    """The sum of the lanes."""

    def total(builder: Any, sums: Any) -> Any:
        for distance in (8, 4, 2, 1):
            partners = [lane ^ distance for lane in range(LANES)]
            sums = builder.fadd(sums, _shuffle(builder, sums, sums, partners))
        return builder.extract_element(sums, _IR_LANE(0))

    return types.float32(_VECTOR), _lanewise(total)


def _lanewise(operation: Callable[..., Any]) -> Callable[[Any, Any, Any, Any], Any]:
    """Emits `operation(builder, *vectors)`. A number among the arguments fills a vector."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        vectors = map(partial(_as_vector, context, builder), arguments, signature.args)
        return operation(builder, *vectors)

    return emit


def _as_vector(context: Any, builder: Any, value: Any, kind: Any) -> Any:
    if kind == _VECTOR:
        return value
    single = context.cast(builder, value, kind, types.float32)
    first = builder.insert_element(_IR_VECTOR(None), single, _IR_LANE(0))
    return _shuffle(builder, first, first, [0] * LANES)


def _chosen(comparison: str, builder: Any, a: Any, b: Any) -> Any:
    return builder.select(builder.fcmp_ordered(comparison, a, b), a, b)


def _call_llvm(name: str, builder: Any, vector: Any) -> Any:
    kind = ir.FunctionType(_IR_VECTOR, [_IR_VECTOR])
    function = get_or_insert_function(builder.module, kind, f"llvm.{name}.v{LANES}f32")
    return builder.call(function, [vector])


def _address(context: Any, builder: Any, kind: Any, array: Any, index: Any) -> Any:
    data = context.make_array(kind)(context, builder, array).data
    return builder.bitcast(builder.gep(data, [index]), _IR_VECTOR.as_pointer())


def _shuffle(builder: Any, first: Any, second: Any, lanes: list[int]) -> Any:
    return builder.shuffle_vector(first, second, _IR_INTEGERS(lanes))


def _define(operation: Callable[[Any, Any], Any], instruction: Callable[..., Any]) -> None:
    type_callable(operation)(lambda _: lambda a, b: _VECTOR if _VECTOR in (a, b) else None)
    for kinds in ((_VECTOR, _VECTOR), (_VECTOR, types.Number), (types.Number, _VECTOR)):
        lower_builtin(operation, *kinds)(_lanewise(instruction))


_define(operator.add, ir.IRBuilder.fadd)
_define(operator.sub, ir.IRBuilder.fsub)
_define(operator.mul, ir.IRBuilder.fmul)
_define(operator.truediv, ir.IRBuilder.fdiv)
