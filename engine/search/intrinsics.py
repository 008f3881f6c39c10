"""Processor instructions that the search kernel needs, and numba has no words for."""

from typing import Any

from llvmlite import ir  # type: ignore[import-untyped]
from numba import types
from numba.cpython.unsafe.numbers import trailing_zeros
from numba.extending import intrinsic

from engine.search.layout import GROUP

_intrinsic: Any = intrinsic
lowest_bit: Any = trailing_zeros

# LLVM unrolls a loop over one group and leaves it scalar, so these are written as vectors.
_FLOATS = ir.VectorType(ir.FloatType(), GROUP)


@_intrinsic  # type: ignore[untyped-decorator]
def add_group(_: Any, sums: Any, group: Any, impacts: Any, source: Any, weight: Any) -> Any:
    """Add one group of impacts, weighted, to one group of sums."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        target = _group_address(context, builder, sums, *values[:2])
        read = builder.load(_group_address(context, builder, impacts, *values[2:4]), align=2)
        added = builder.fmul(builder.uitofp(read, _FLOATS), _spread(builder, values[4]))
        builder.store(builder.fadd(builder.load(target, align=4), added), target, align=4)

    return types.void(sums, types.int64, impacts, types.int64, types.float32), generate


@_intrinsic  # type: ignore[untyped-decorator]
def reaching(_: Any, sums: Any, group: Any, needed: Any) -> Any:
    """A bit for each of a group's sums that is at least `needed`."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        read = builder.load(_group_address(context, builder, sums, *values[:2]), align=4)
        reached = builder.fcmp_ordered(">=", read, _spread(builder, values[2]))
        return builder.bitcast(reached, ir.IntType(GROUP))

    return types.uint32(sums, types.int64, types.float32), generate


@_intrinsic  # type: ignore[untyped-decorator]
def clear_unless(_: Any, sums: Any, group: Any, kept: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        target = _group_address(context, builder, sums, *values[:2])
        mask = _spread(builder, builder.sext(values[2], ir.IntType(32)))
        target = builder.bitcast(target, mask.type.as_pointer())
        builder.store(builder.and_(builder.load(target, align=4), mask), target, align=4)

    return types.void(sums, types.int64, types.boolean), generate


@_intrinsic  # type: ignore[untyped-decorator]
def prefetch(_: Any, array: Any, at: Any) -> Any:
    """Begin to fetch an element from memory. It may lie beyond the array."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        data = context.make_array(array)(context, builder, values[0]).data
        address = builder.bitcast(builder.gep(data, [values[1]]), ir.IntType(8).as_pointer())
        options = [ir.IntType(32)(each) for each in (0, 3, 1)]  # to read, soon, as data
        kind = ir.FunctionType(ir.VoidType(), [each.type for each in (address, *options)])
        function = builder.module.declare_intrinsic("llvm.prefetch.p0", fnty=kind)
        builder.call(function, [address, *options])

    return types.void(array, types.int64), generate


def _group_address(context: Any, builder: Any, kind: Any, array: Any, group: Any) -> Any:
    data = context.make_array(kind)(context, builder, array).data
    address = builder.gep(data, [builder.mul(group, group.type(GROUP))])
    vector = ir.VectorType(context.get_data_type(kind.dtype), GROUP)
    return builder.bitcast(address, vector.as_pointer())


def _spread(builder: Any, value: Any) -> Any:
    one = builder.insert_element(
        ir.VectorType(value.type, GROUP)(ir.Undefined), value, ir.IntType(32)(0)
    )
    return builder.shuffle_vector(one, one, ir.VectorType(ir.IntType(32), GROUP)(None))
