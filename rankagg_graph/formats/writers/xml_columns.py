"""XML rows made from whole columns by Arrow, which is many times faster than a Python call for each cell."""

from collections.abc import Callable, Iterator, Mapping
from functools import reduce
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from rankagg_graph.runtime.parallel import in_threads

ENTITIES = {"&": "&amp;", "<": "&lt;", ">": "&gt;"}

_CELLS_IN_A_STRIP = 100_000


def in_strips(table: pd.DataFrame, rows_of: Callable[[pd.DataFrame], pa.Array]) -> Iterator[pa.Buffer]:
    """Yield the text of all rows in UTF-8, a few thousand rows at a time."""
    height = _CELLS_IN_A_STRIP // max(table.shape[1], 1) + 1

    def text_of(strip: pd.DataFrame) -> pa.Buffer:
        rows = rows_of(strip)
        return pc.binary_join(pa.ListArray.from_arrays([0, len(rows)], rows), _text(""))[0].as_buffer()

    strips = [table.iloc[first : first + height] for first in range(0, len(table), height)]
    return in_threads(text_of, strips, label="Writing")


def texts_of(values: "pd.Series[Any] | pd.Index[Any]") -> pa.Array:
    """Spell a plainly typed column, with null for a gap. A float keeps every digit that it needs."""
    return pa.chunked_array([pa.array(values)]).cast(pa.large_string()).combine_chunks()


def replaced(texts: pa.Array, replacements: Mapping[str, str]) -> pa.Array:
    """Make one replacement after the other."""
    return reduce(lambda so_far, pair: pc.replace_substring(so_far, *pair), replacements.items(), texts)


def element(*parts: str | pa.Array) -> pa.Array:
    """Join the parts in each row. A row in which any is null stays empty."""
    columns = (_text(part) if isinstance(part, str) else part for part in parts)
    return pc.binary_join_element_wise(*columns, _text("")).fill_null("")


def _text(text: str) -> pa.Scalar:
    return pa.scalar(text, pa.large_string())
