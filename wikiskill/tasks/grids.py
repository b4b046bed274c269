"""Cells from delimited text and from workbooks. Problems are raised as ValueError."""

import csv
import datetime
import io
import itertools
import re
import warnings
import zipfile
from collections import Counter
from typing import Any

from wikiskill.tasks.names import is_known
from wikiskill.tasks.number_formats import formatted

Grid = list[tuple[int, list[str]]]
"""Each row with its number in the file."""

MAX_UNPACKED_BYTES = 1_000_000_000
MAX_COLUMNS = 500


class Formatted(str):
    """A number as its cell shows it, such as 25%."""

    bare: str
    """The number with no format, such as 0.25."""


def header_position(rows: list[list[str]]) -> int:
    """The first row that names columns we know, or else the first that is as wide as the data."""
    widths = [sum(bool(cell.strip()) for cell in row) for row in rows]
    usual = Counter([width for width in widths if width > 1] or widths).most_common(1)[0][0]
    if widths.count(1) > 0.8 * len(widths) and not is_known(rows[widths.index(usual)][0]):
        usual = 1
    first_wide = next(index for index, width in enumerate(widths) if width >= usual)
    for index, row in enumerate(rows[: first_wide + 6]):
        if sum(map(is_known, row)) >= 2:
            return index
    return first_wide


def delimited(text: str) -> Grid:
    csv.field_size_limit(max(len(text), csv.field_size_limit()))
    declared = re.match(r'"?sep=(.)"?[,;]*\n', text, re.I)
    if declared:
        text = "\n" + text[declared.end() :]
        separator = declared[1]
    else:
        separator = max(",;\t|", key=lambda candidate: _regularity(text, candidate))
    try:
        return _split(text, separator, strict=True)
    except ValueError:
        # A quote inside unquoted text is harmless as long as it swallows no other row.
        grid = _split(text, separator, strict=False)
        if separator == "\t" and any("\n" in cell for _, row in grid for cell in row):
            return list(enumerate((line.split("\t") for line in text.split("\n")), 1))
        if any("\n" in cell for _, row in grid for cell in row):
            raise
        return grid


def _split(text: str, separator: str, strict: bool) -> Grid:
    reader = csv.reader(
        io.StringIO(text), delimiter=separator, skipinitialspace=True, strict=strict
    )
    grid: Grid = []
    try:
        grid.extend(enumerate(reader, 1))
    except csv.Error:
        raise ValueError(
            f'row {len(grid) + 1} has a quote that is not closed. Write a quote in text as ""'
        ) from None
    return grid


def _regularity(text: str, separator: str) -> tuple[int, int, int]:
    """The right separator reveals known column names, and gives most rows one width."""
    reader = csv.reader(io.StringIO(text[:200_000]), delimiter=separator, skipinitialspace=True)
    rows = [row for row in itertools.islice(reader, 200) if len(row) > 1]
    known = max((sum(map(is_known, row)) for row in rows[:20]), default=0)
    if not rows:
        return 0, 0, 0
    if known < 2:
        known = 0
    width, count = Counter(map(len, rows)).most_common(1)[0]
    return known, count, width


def workbook(data: bytes, sheet: str | None) -> Grid:
    import openpyxl

    try:
        members = zipfile.ZipFile(io.BytesIO(data)).infolist()
        if sum(member.file_size for member in members) > MAX_UNPACKED_BYTES:
            raise ValueError("it unpacks to over 1 GB. Use a sample of it")
        with warnings.catch_warnings(action="ignore"):
            values = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
            formulas = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=False)
            page = _choose(values.worksheets, sheet)
            return _cells(page, formulas[page.title])
    except (zipfile.BadZipFile, KeyError, SyntaxError, OSError, TypeError):
        raise ValueError("it is not a whole xlsx workbook. Save it again as xlsx or CSV") from None


def _choose(pages: list[Any], name: str | None) -> Any:
    if name:
        found = [page for page in pages if page.title.strip().lower() == name.strip().lower()]
    else:
        heads = {page: _head(page) for page in pages if page.sheet_state == "visible"}
        tables = [p for p, rows in heads.items() if sum(len(row) > 1 for row in rows) > 2]
        named = [p for p in tables if any(sum(map(is_known, row)) > 1 for row in heads[p])]
        found = named or tables or [p for p, rows in heads.items() if rows] or pages[:1]
    if len(found) != 1:
        titles = ", ".join(page.title for page in found or pages)
        raise ValueError(f"choose one of its sheets ({titles}) with --sheet")
    return found[0]


def _head(page: Any) -> list[list[str]]:
    return [[str(v) for v in row if v is not None] for row in _rows(page, 30) if any(row)]


def _rows(page: Any, last: int | None = None, values_only: bool = True) -> Any:
    page.reset_dimensions()  # Many exporters state them wrongly.
    return (row[:MAX_COLUMNS] for row in page.iter_rows(max_row=last, values_only=values_only))


def _cells(values: Any, formulas: Any) -> Grid:
    grid = []
    rows = zip(_rows(values, values_only=False), _rows(formulas), strict=True)
    for line, (row, written) in enumerate(rows, 1):
        if any(cell.value is None and source for cell, source in zip(row, written, strict=True)):
            raise ValueError(
                f"row {line} has a formula with no saved result. "
                "Open the workbook in a spreadsheet program and paste the formulas as values"
            )
        grid.append((line, [_shown(cell) for cell in row]))
    width = max((len(cells) for _, cells in grid), default=0)
    return [(line, cells + [""] * (width - len(cells))) for line, cells in grid if any(cells)]


def _shown(cell: Any) -> str:
    value = cell.value
    if isinstance(value, datetime.datetime) and value.time() == datetime.time():
        value = value.date()
    if isinstance(value, int | float) and not isinstance(value, bool):
        number = Formatted(formatted(value, cell.number_format))
        number.bare = formatted(value, "General")
        return number
    return "" if value is None else str(value).replace("_x000D_", "").replace("\r\n", "\n")
