"""Tables as an Excel workbook in which text stays text: no cell becomes a formula, link or number."""

import io
import re
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from rankagg_graph.errors import InputError, examples
from rankagg_graph.formats.library_errors import reading_as
from rankagg_graph.formats.tables.columns import plainly_typed
from rankagg_graph.formats.writers.xml_columns import ENTITIES, element, in_strips, replaced, texts_of
from rankagg_graph.runtime.extras import needs_extra

_MOST_ROWS, _MOST_COLUMNS, _LONGEST_TEXT = 1_048_575, 16_384, 32_767
_EXACT_WHOLE_NUMBERS = 10**15
_MOST_BYTES_A_CELL, _MOST_BYTES_A_LETTER = 100, 7
# A cell spells what XML cannot hold as _x0001_, and so must hide text that only looks like that.
_CODES = {chr(code): f"_x{code:04X}_" for code in (*range(9), *range(11, 32), 0xFFFE, 0xFFFF)}
_NEEDS_A_CODE = f"[{''.join(_CODES)}]"


def write_workbook(path: Path, sheets: dict[str, pd.DataFrame]) -> None:
    """A sheet for each table, without its index. A column of WKB, which no one can read, is left out.

    XlsxWriter makes the workbook with its headers. The rows, which it takes cell by cell, are put in after.
    """
    tables = {name: _fitted(name, table) for name, table in sheets.items()}
    parts = {f"xl/worksheets/sheet{number}.xml": table for number, table in enumerate(tables.values(), 1)}
    with ZipFile(_without_rows(tables)) as empty, ZipFile(path, "w", ZIP_DEFLATED, compresslevel=1) as full:
        for name in empty.namelist():
            if name not in parts:
                full.writestr(name, empty.read(name))
                continue
            with full.open(name, "w", force_zip64=_may_pass_2_gb(parts[name])) as sheet:
                sheet.writelines(_with_rows(empty.read(name), parts[name]))


def require_no_other_sheets(path: Path, sheets: Collection[str]) -> None:
    """Refuse to replace a workbook that holds more. No library rewrites one with all its charts and links."""
    if not (path.is_file() and path.stat().st_size):
        return
    with needs_extra("excel", f"Writing {path}"):
        from python_calamine import CalamineWorkbook
    with reading_as(path, "a workbook"), CalamineWorkbook.from_path(path) as workbook:
        others = [name for name in workbook.sheet_names if name not in sheets]
    if others:
        raise InputError(
            f"{path} has sheets that writing it would destroy: {examples(others)}. "
            "Choose another path, or delete the file first."
        )


def _fitted(name: str, table: pd.DataFrame) -> pd.DataFrame:
    remedy = "Write CSV or a GeoPackage instead."
    if len(table) > _MOST_ROWS or table.shape[1] > _MOST_COLUMNS:
        raise InputError(
            f"The sheet {name} has {len(table):,} rows and {table.shape[1]:,} columns, "
            f"and Excel holds {_MOST_ROWS:,} and {_MOST_COLUMNS:,}. {remedy}"
        )
    table = plainly_typed(
        table.loc[:, [pd.api.types.infer_dtype(values) != "bytes" for _, values in table.items()]]
    )
    for column, values in table.items():
        if values.dtype == "string" and (values.str.len() > _LONGEST_TEXT).any():
            raise InputError(
                f"{column} in the sheet {name} has text beyond Excel's {_LONGEST_TEXT:,} characters. {remedy}"
            )
    return table


def _without_rows(tables: dict[str, pd.DataFrame]) -> io.BytesIO:
    with needs_extra("excel", "Writing an Excel workbook"):
        from xlsxwriter import Workbook
    with Workbook(file := io.BytesIO(), {"in_memory": True}) as workbook:
        bold = workbook.add_format({"bold": True})
        for name, table in tables.items():
            sheet = workbook.add_worksheet(name)
            for column, header in enumerate(table.columns):
                _write_header(sheet, column, header, bold)
            sheet.freeze_panes(1, 0)
            if table.shape[1]:
                sheet.autofilter(0, 0, len(table), table.shape[1] - 1)
    return file


def _write_header(sheet: Any, column: int, text: str, style: Any) -> None:
    sheet.set_column(column, column, min(max(len(text) + 4, 12), 40))
    if text.startswith("<r>") and text.endswith("</r>"):
        # XlsxWriter would copy this into the file as its own markup; in parts it is escaped.
        sheet.write_rich_string(0, column, text[:1], text[1:2], text[2:], style)
    else:
        sheet.write_string(0, column, text, style)


def _may_pass_2_gb(table: pd.DataFrame) -> bool:
    """Only such a sheet gets ZIP64, which some spreadsheet programs take for a damaged file."""
    letters = sum(column.str.len().sum() for _, column in table.items() if column.dtype == "string")
    return bool(_MOST_BYTES_A_CELL * table.size + _MOST_BYTES_A_LETTER * letters >= 2**31)


def _with_rows(empty_sheet: bytes, table: pd.DataFrame) -> Iterator[bytes]:
    if table.empty:
        yield empty_sheet
        return
    header, end, rest = empty_sheet.partition(b"</sheetData>")
    extent = f'<dimension ref="A1:{_letters(table.shape[1] - 1)}{len(table) + 1}"/>'
    yield re.sub(b"<dimension [^>]*>", extent.encode(), header)
    yield from in_strips(table.set_axis(pd.RangeIndex(2, len(table) + 2)), _rows)
    yield end + rest


def _rows(table: pd.DataFrame) -> pa.Array:
    """The index has the rows' numbers."""
    numbers = texts_of(table.index)
    cells = (
        _cells(f'<c r="{_letters(column)}', numbers, values)
        for column, (_, values) in enumerate(table.items())
    )
    return element('<row r="', numbers, '">', *cells, "</row>")


def _cells(opening: str, numbers: pa.Array, values: "pd.Series[Any]") -> pa.Array:
    def as_text(texts: pa.Array) -> pa.Array:
        return element(
            opening, numbers, '" t="inlineStr"><is><t xml:space="preserve">', texts, "</t></is></c>"
        )

    if values.dtype == "boolean":
        return element(opening, numbers, '" t="b"><v>', texts_of(values.astype("Int8")), "</v></c>")
    texts = texts_of(values)
    if values.dtype == "string":
        return as_text(_escaped(texts))
    cells = element(opening, numbers, '"><v>', texts, "</v></c>")
    # Excel has no infinity, and would round a long code to 15 digits.
    limit = _EXACT_WHOLE_NUMBERS if values.dtype == "Int64" else float("inf")
    is_beyond = (values.abs() >= limit).to_numpy(bool, na_value=False)
    return pc.if_else(is_beyond, as_text(texts), cells) if is_beyond.any() else cells


def _escaped(texts: pa.Array) -> pa.Array:
    texts = pc.replace_substring_regex(replaced(texts, ENTITIES), "_(x[0-9A-Fa-f]{4})", r"_x005F_\1")
    needs_codes = pc.any(pc.match_substring_regex(texts, _NEEDS_A_CODE)).as_py()
    return replaced(texts, _CODES) if needs_codes else texts


def _letters(column: int) -> str:
    from xlsxwriter.utility import xl_col_to_name

    return str(xl_col_to_name(column))
