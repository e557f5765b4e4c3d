"""Three steps written as LLVM vector code, which Numba would not vectorise this well by itself.

LLVM splits the vectors to suit any processor. Callers guarantee the bounds.
"""

from collections.abc import Callable
from itertools import product
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

TILE = 4
WORDS = 8
LANE_BITS = 5
LANES = 1 << LANE_BITS

_WORD_VECTOR = ir.VectorType(ir.IntType(64), WORDS)
_COUNTER_VECTOR = ir.VectorType(ir.IntType(32), LANES)


def _count_ones(typing: Any, word: Any) -> Any:
    return types.int64(types.uint64), lambda context, builder, signature, values: builder.ctpop(values[0])


def _bump_after(typing: Any, counters: Any, start: Any, lane: Any) -> Any:
    """Add 1 to those of the LANES int32 counters from `start` that come after `lane`."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        data = context.make_array(counters)(context, builder, values[0]).data
        address = builder.bitcast(builder.gep(data, [values[1]]), _COUNTER_VECTOR.as_pointer())
        zeros = _COUNTER_VECTOR(None)
        first = builder.insert_element(zeros, builder.trunc(values[2], ir.IntType(32)), ir.IntType(32)(0))
        after = builder.icmp_signed(
            ">", _COUNTER_VECTOR(list(range(LANES))), builder.shuffle_vector(first, zeros, zeros)
        )
        bumped = builder.add(builder.load(address, align=4), builder.zext(after, _COUNTER_VECTOR))
        builder.store(bumped, address, align=4)

    return types.void(counters, types.int64, types.int64), emit


def _tile_differences(typing: Any, bits: Any, row: Any, column: Any, start: Any, stop: Any) -> Any:
    """Differing bits in words `start` to `stop`, between TILE rows from `row` and TILE from `column`.

    All the sums stay in registers, so each word that is loaded serves TILE comparisons.
    """
    result = types.UniTuple(types.int64, TILE * TILE)

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        array = context.make_array(bits)(context, builder, values[0])
        width = builder.extract_value(array.shape, 1)

        def call(name: str, returns: Any, vector: Any) -> Any:
            kind = ir.FunctionType(returns, [_WORD_VECTOR])
            return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), [vector])

        def load(first: Any, offset: int, word: Any) -> Any:
            index = builder.add(builder.mul(builder.add(first, first.type(offset)), width), word)
            address = builder.bitcast(builder.gep(array.data, [index]), _WORD_VECTOR.as_pointer())
            return builder.load(address, align=8)

        sums = [cgutils.alloca_once_value(builder, _WORD_VECTOR(None)) for _ in range(TILE * TILE)]
        with cgutils.for_range_slice(builder, values[3], values[4], width.type(WORDS)) as (word, _):
            sides = [[load(first, offset, word) for offset in range(TILE)] for first in values[1:3]]
            for total, (one, other) in zip(sums, product(*sides), strict=True):
                ones = call(f"llvm.ctpop.v{WORDS}i64", _WORD_VECTOR, builder.xor(one, other))
                builder.store(builder.add(builder.load(total), ones), total)
        add_up = f"llvm.vector.reduce.add.v{WORDS}i64"
        totals = [call(add_up, ir.IntType(64), builder.load(total)) for total in sums]
        return context.make_tuple(builder, result, totals)

    return result(bits, *[types.int64] * 4), emit


count_ones: Callable[..., int] = intrinsic(_count_ones)
bump_after: Callable[..., None] = intrinsic(_bump_after)
tile_differences: Callable[..., tuple[int, ...]] = intrinsic(_tile_differences)
