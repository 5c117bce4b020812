"""A vector of sixteen 32-bit floats, for kernels whose loops the compiler would not vectorise.

Inside a kernel a vector takes `+`, `-` and `*` with another, and the functions below. LLVM spreads
it over one register with AVX-512, two with AVX2 and four with NEON. Loads and stores take a
contiguous float32 array as flat, and check no bounds.
"""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import extending, types
from numba.core.cgutils import get_or_insert_function
from numba.extending import lower_builtin, models, register_model, type_callable
from numpy.typing import NDArray

LANES = 16
Singles = NDArray[np.float32]

_IR_VECTOR = ir.VectorType(ir.FloatType(), LANES)
_IR_LANE = ir.IntType(32)


class _VectorType(types.Type):  # type: ignore[misc]
    pass


_VECTOR = _VectorType("sigcap vector")
register_model(_VectorType)(lambda manager, kind: models.PrimitiveModel(manager, kind, _IR_VECTOR))

# An intrinsic is given its arguments' types. It returns a signature, and what emits its code.
Intrinsic = tuple[Any, Callable[[Any, Any, Any, Any], Any]]
intrinsic: Callable[[Callable[..., Intrinsic]], Callable[..., Any]] = extending.intrinsic


@intrinsic
def filled(_: Any, value: Any) -> Intrinsic:
    """`value` in every lane."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        first = builder.insert_element(_IR_VECTOR(None), arguments[0], _IR_LANE(0))
        return _shuffle(builder, first, first, [0] * LANES)

    return _VECTOR(types.float32), emit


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


@intrinsic
def shifted(_: Any, vector: Any, entering: Any) -> Intrinsic:
    """Each lane takes the value of the next, and the last takes the first of `entering`."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return _shuffle(builder, arguments[0], arguments[1], list(range(1, LANES + 1)))

    return _VECTOR(_VECTOR, _VECTOR), emit


@intrinsic
def least(_: Any, first: Any, second: Any) -> Intrinsic:
    """The lesser of the two in each lane."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.select(builder.fcmp_ordered("<", *arguments), *arguments)

    return _VECTOR(_VECTOR, _VECTOR), emit


@intrinsic
def below(_: Any, first: Any, second: Any) -> Intrinsic:
    """An integer in which bit k says whether lane k is less in the first than in the second."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.bitcast(builder.fcmp_ordered("<", *arguments), ir.IntType(LANES))

    return types.uint16(_VECTOR, _VECTOR), emit


@intrinsic
def root(_: Any, vector: Any) -> Intrinsic:
    """The square root of each lane."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        kind = ir.FunctionType(_IR_VECTOR, [_IR_VECTOR])
        function = get_or_insert_function(builder.module, kind, f"llvm.sqrt.v{LANES}f32")
        return builder.call(function, arguments)

    return _VECTOR(_VECTOR), emit


@intrinsic
def summed(_: Any, vector: Any) -> Intrinsic:
    """The sum of the lanes."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        sums = arguments[0]
        for distance in (8, 4, 2, 1):
            partners = [lane ^ distance for lane in range(LANES)]
            sums = builder.fadd(sums, _shuffle(builder, sums, sums, partners))
        return builder.extract_element(sums, _IR_LANE(0))

    return types.float32(_VECTOR), emit


def _address(context: Any, builder: Any, kind: Any, array: Any, index: Any) -> Any:
    data = context.make_array(kind)(context, builder, array).data
    return builder.bitcast(builder.gep(data, [index]), _IR_VECTOR.as_pointer())


def _shuffle(builder: Any, first: Any, second: Any, lanes: list[int]) -> Any:
    return builder.shuffle_vector(first, second, ir.VectorType(_IR_LANE, LANES)(lanes))


def _define(operation: Callable[[Any, Any], Any], instruction: str) -> None:
    type_callable(operation)(lambda _: lambda a, b: _VECTOR if a == b == _VECTOR else None)
    lower_builtin(operation, _VectorType, _VectorType)(
        lambda context, builder, signature, arguments: getattr(builder, instruction)(*arguments)
    )


_define(operator.add, "fadd")
_define(operator.sub, "fsub")
_define(operator.mul, "fmul")
