"""Processor instructions that kernels need and numba has no name for. LLVM has them for every processor."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from sortal.kernels import kernel


def _build_prefetch(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
    data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
    address, number = builder.bitcast(builder.gep(data, [arguments[1]]), cgutils.voidptr_t), ir.IntType(32)
    kind = ir.FunctionType(ir.VoidType(), [address.type, number, number, number])
    function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
    builder.call(function, [address, number(0), number(3), number(1)])  # to read, into every level, as data


def _prefetch(_: Any, array: Any, at: Any) -> Any:
    """`prefetch(array, at)` starts to bring `array.flat[at]` into the cache, and does not wait. Any `at` is safe."""
    return types.void(array, types.int64), _build_prefetch


prefetch: Any = intrinsic(_prefetch)


def _lanes(width: int) -> Any:
    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        def address(array: int) -> Any:
            data = context.make_array(signature.args[array])(context, builder, arguments[array]).data
            lanes = ir.VectorType(context.get_data_type(signature.args[array].dtype), width)
            return builder.bitcast(builder.gep(data, [arguments[array + 1]]), lanes.as_pointer())

        floats, places = ir.VectorType(ir.FloatType(), width), ir.VectorType(ir.IntType(32), width)
        target, source = address(0), builder.load(address(2), align=1)
        if isinstance(signature.args[2].dtype, types.Integer):
            source = builder.sitofp(source, floats)
        first = builder.insert_element(floats(None), arguments[4], ir.IntType(32)(0))
        product = builder.fmul(builder.shuffle_vector(first, first, places(None)), source)
        builder.store(builder.fadd(builder.load(target, align=1), product), target, align=1)

    def typed(_: Any, target: Any, at: Any, source: Any, start: Any, amount: Any) -> Any:
        return types.void(target, types.int64, source, types.int64, types.float32), build

    return intrinsic(typed)


_add_16, _add_4, _add_1 = _lanes(16), _lanes(4), _lanes(1)


@kernel(inline="always")
def add_scaled(target: Any, at: int, source: Any, start: int, amount: float, count: int) -> None:
    """`target.flat[at:at + count] += amount * source.flat[start:start + count]`, for contiguous arrays.

    `target` is float32, and `source` that or signed integers. A plain loop gets wide instructions only for long rows.
    """
    for done in range(0, count & ~15, 16):
        _add_16(target, at + done, source, start + done, amount)
    for done in range(count & ~15, count & ~3, 4):
        _add_4(target, at + done, source, start + done, amount)
    for done in range(count & ~3, count):
        _add_1(target, at + done, source, start + done, amount)
