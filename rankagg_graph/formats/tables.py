"""Reading CSV, TSV, Excel and Parquet tables as people save them."""

import csv
import io
import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from itertools import islice, product
from pathlib import Path

import pandas as pd

from rankagg_graph.errors import InputError
from rankagg_graph.formats.files import read_text
from rankagg_graph.formats.table import Table, cell_text
from rankagg_graph.runtime.extras import needs_extra

SPREADSHEETS = (".xlsx", ".xlsm", ".xls", ".ods")
_SEPARATORS = "\t;,|"
_SAMPLE_ROWS = 100
_END = "end"
_LONGEST_CELL = 2**26  # A line's WKT can be far longer than the csv module's default.

HeaderTest = Callable[[list[str]], bool]


@dataclass(frozen=True)
class Grid:
    """A file's rows of trimmed text cells, by row number. Empty rows and trailing empty cells are gone."""

    rows: dict[int, list[str]]
    origin: str
    decimal: str = "."


def read_table(path: Path, *, is_header: HeaderTest | None = None, sheet: str | None = None) -> Table:
    """The table in a file. `is_header` recognises the header among any title rows above it."""
    if path.suffix.lower() == ".parquet":
        try:
            return frame_table(pd.read_parquet(path), str(path))
        except (OSError, ValueError) as error:
            raise InputError(f"{path} cannot be read as Parquet: {error}") from error
    return table_under_header(read_grid(path, sheet=sheet), is_header=is_header)


def frame_table(frame: pd.DataFrame, origin: str) -> Table:
    """A DataFrame as a table, with rows counted from 1. A named index becomes columns."""
    frame = frame.reset_index(drop=not any(name and name not in frame for name in frame.index.names))
    frame = frame.set_axis(_unique_names([str(name) for name in frame.columns], origin), axis="columns")
    return Table(frame.set_axis(pd.RangeIndex(1, len(frame) + 1)), origin)


def read_grid(path: Path, *, sheet: str | None = None) -> Grid:
    grid = _read_sheet(path, sheet) if path.suffix.lower() in SPREADSHEETS else _read_delimited(path)
    if not grid.rows:
        raise InputError(f"{path} is empty. Check that it is the right file.")
    return grid


def table_under_header(grid: Grid, *, is_header: HeaderTest | None = None) -> Table:
    """Without a recognised header, it is the first row that is about as wide as most rows."""
    sample = dict(islice(grid.rows.items(), _SAMPLE_ROWS))
    usual = Counter(map(len, sample.values())).most_common(1)[0][0]
    candidates = [number for number, row in sample.items() if is_header and is_header(row)]
    candidates += [number for number, row in sample.items() if len(row) >= min(usual, max(2, usual // 2 + 1))]
    header = grid.rows[candidates[0]]
    # Joined exports repeat their header.
    body = {number: row for number, row in grid.rows.items() if number > candidates[0] and row != header}
    for number, row in body.items():
        if len(row) > len(header):
            raise InputError(
                f"{grid.origin}, row {number}: {len(row)} cells under {len(header)} headers. "
                "Name every column, and quote a cell that holds the separator."
            )
    padded = [row + [""] * (len(header) - len(row)) for row in body.values()]
    cells = pd.DataFrame(padded, list(body), _unique_names(header, grid.origin), dtype=object)
    unused = [name for name, given in zip(cells, header, strict=True) if not given and not any(cells[name])]
    return Table(cells.drop(columns=unused), grid.origin, grid.decimal, typed=False)


def _unique_names(header: list[str], origin: str) -> list[str]:
    names = [name or f"column_{position}" for position, name in enumerate(header, 1)]
    for name, count in Counter(names).items():
        if count > 1:
            raise InputError(f"{origin} has {count} columns named {name!r}. Rename all but one.")
    return names


def _read_sheet(path: Path, sheet: str | None) -> Grid:
    with needs_extra("excel", f"Reading {path}"):
        from python_calamine import CalamineError, CalamineWorkbook
    try:
        with CalamineWorkbook.from_path(path) as workbook:
            names = [
                name for name in workbook.sheet_names if not sheet or name.casefold() == sheet.casefold()
            ]
            if not names:
                raise InputError(f"{path} has no sheet {sheet!r}. It has: {', '.join(workbook.sheet_names)}.")
            sheets = (
                workbook.get_sheet_by_name(name, load_merged_cells=False).to_python(skip_empty_area=False)
                for name in names
            )
            rows = next(filter(None, sheets), [])
    except (OSError, CalamineError) as error:
        raise InputError(f"{path} cannot be read as a spreadsheet: {error}") from error
    trimmed = (_trimmed([cell_text(cell) for cell in row]) for row in rows)
    return Grid({number: row for number, row in enumerate(trimmed, 1) if row}, str(path))


def _read_delimited(path: Path) -> Grid:
    text = read_text(path)
    csv.field_size_limit(max(csv.field_size_limit(), _LONGEST_CELL))
    sample = text[:65536]
    quotes = '"' if re.search(f'(^|[{_SEPARATORS}])"', sample, re.MULTILINE) else "\"'"
    separator, quote = max(product(_SEPARATORS, quotes), key=lambda dialect: _fit(sample, *dialect))
    # An open quote swallows the rest of the file, and this last line with it.
    lines = io.StringIO(f"{text}\n{_END}", newline="")
    reader = csv.reader(lines, delimiter=separator, quotechar=quote, skipinitialspace=True)
    rows = {number: row for number, row in enumerate(map(_trimmed, reader), 1) if row}
    number, last_row = rows.popitem()
    if last_row != [_END]:
        raise InputError(f"{path}, row {number}: a quote opens and never closes. Close or remove it.")
    has_decimal_commas = separator != "," and any(
        re.fullmatch(r"[+-]?(0,\d+|\d+,(\d{1,2}|\d{4,}))", cell)
        for row in islice(rows.values(), _SAMPLE_ROWS)
        for cell in row
    )
    return Grid(rows, str(path), "," if has_decimal_commas else ".")


def _fit(sample: str, separator: str, quote: str) -> tuple[int, int]:
    """How many rows this dialect splits into the same number of cells, then whether it is the usual quote."""
    reader = csv.reader(io.StringIO(sample, newline=""), delimiter=separator, quotechar=quote)
    widths = Counter(len(row) for row in islice(reader, _SAMPLE_ROWS) if len(row) > 1)
    # Each split row counts too, so that ragged rows still show their separator.
    return max(widths.values(), default=0) + widths.total(), quote == '"'


def _trimmed(cells: list[str]) -> list[str]:
    row = list(map(str.strip, cells))
    while row and not row[-1]:
        row.pop()
    return row
