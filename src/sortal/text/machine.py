"""A processor instruction that kernels need and numba has no name for. LLVM has it for every processor."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic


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
