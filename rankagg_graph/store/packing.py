"""Python values as Neo4j takes them: columns as lists, tables as Parquet, dataclasses as JSON."""

import io
from collections.abc import Sequence
from dataclasses import fields
from typing import Any, TypeVar

import numpy as np
import pandas as pd

T = TypeVar("T")

_STORABLE = (type(None), str, float, bytes)


def as_list(column: "pd.Series[Any] | pd.Index[Any]") -> list[Any]:
    """A missing value becomes null, and a type that Neo4j cannot store becomes text."""
    missing = np.asarray(pd.isna(column))
    if column.dtype.kind in "bif" and not missing.any():
        return column.tolist()
    values = column.to_numpy(object, copy=True)
    values[missing] = None
    if pd.api.types.infer_dtype(column) in ("string", "bytes", "empty") or column.dtype.kind in "bif":
        return list(values.tolist())
    plain = (value.item() if isinstance(value, np.generic) else value for value in values)
    return [value if _is_storable(value) else str(value) for value in plain]


def _is_storable(value: object) -> bool:
    return -(2**63) <= value < 2**63 if isinstance(value, int) else isinstance(value, _STORABLE)


def as_columns(table: pd.DataFrame) -> list[list[Any]]:
    return [as_list(column) for _, column in table.items()]


def positions(ids: "Sequence[str] | pd.Index[str]") -> dict[str, int]:
    return dict(zip(np.asarray(ids, object).tolist(), range(len(ids)), strict=True))


def packed(table: pd.DataFrame) -> bytes:
    return table.to_parquet(compression="zstd", compression_level=1, use_dictionary=False)


def unpacked(parquet: bytes) -> pd.DataFrame:
    return pd.read_parquet(io.BytesIO(parquet))


def restored(kind: type[T], values: dict[str, Any], **parts: object) -> T:
    """A dataclass from its JSON object, in which tuples became lists. Absent fields keep their defaults."""
    known = {field.name for field in fields(kind)}  # type: ignore[arg-type]
    own = {
        name: tuple(value) if isinstance(value, list) else value
        for name, value in values.items()
        if name in known
    }
    return kind(**own | parts)
