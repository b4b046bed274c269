"""Rows of named cells from CSV, TSV, xlsx, JSON, JSON Lines or YAML, as people save them."""

import json
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from wikiskill.core.errors import InputError
from wikiskill.tasks import documents, grids
from wikiskill.util.encoding import decode
from wikiskill.util.json_text import to_json
from wikiskill.util.markdown import unfenced

MAX_FILE_BYTES = 200_000_000
_HEADER_WITHIN = 30


@dataclass(frozen=True)
class Table:
    """A task file's rows, each a mapping from column names to cells."""

    columns: list[str]
    rows: list[dict[str, Any]]
    places: list[str]
    """Where each row is, such as "row 12", for messages."""

    def placed_rows(self) -> Iterator[tuple[dict[str, Any], str]]:
        return zip(self.rows, self.places, strict=True)


def read_table(path: Path, sheet: str | None = None, encoding: str | None = None) -> Table:
    if not path.is_file():
        raise InputError(f"There is no file {path}. Check the path.")
    if path.stat().st_size > MAX_FILE_BYTES:
        raise InputError(f"{path} is over 200 MB. Use a sample of it.")
    try:
        table = _read(path.read_bytes(), path.suffix.lower(), sheet, encoding)
    except (ValueError, OSError) as error:
        raise InputError(f"Cannot read {path}: {error}.") from None
    if not table.rows:
        raise InputError(f"{path} has no tasks. It needs a header and one row for each task.")
    return table


def _read(data: bytes, suffix: str, sheet: str | None, encoding: str | None) -> Table:
    if data.startswith(b"PK\x03\x04"):
        return _from_grid(grids.workbook(data, sheet))
    if data.startswith((b"\xd0\xcf\x11\xe0", b"%PDF", b"\x1f\x8b", b"PAR1")):
        raise ValueError("it is an old, encrypted or binary format. Save it as xlsx or CSV")
    text = _text(data, encoding)
    if text.startswith("version https://git-lfs."):
        raise ValueError("it is a Git LFS pointer. Fetch the real file with `git lfs pull`")
    if suffix in (".yaml", ".yml"):
        return from_records(documents.from_yaml(text))
    if suffix in (".json", ".jsonl", ".ndjson") or text.lstrip().startswith(("{", "[{", "[\n")):
        return from_records(documents.from_json(text))
    return _from_grid(grids.delimited(text))


def _text(data: bytes, encoding: str | None) -> str:
    if b"\0" not in data[:100]:  # Not UTF-16, so these are an old export's padding.
        data = data.replace(b"\0", b"").rstrip(b"\x1a")
    try:
        text = decode(data, encoding)
    except LookupError:
        raise ValueError(f"there is no encoding '{encoding}'. Try cp1251 or shift_jis") from None
    if text.count("\0") > len(text) / 10:
        raise ValueError("it is not text. Save it as xlsx or CSV")
    # What is garbled, yet does not stand so in the file as UTF-8, was garbled by decoding it.
    garbled = None if encoding else documents.GARBLED.search(text)
    if garbled and garbled[0].encode() not in data and b"\0" not in data:
        line = text.count("\n", 0, garbled.start()) + 1
        raise ValueError(
            f"its encoding is unclear at line {line}. Save it as UTF-8, or give --encoding "
            "(utf-8, cp1251, ...)"
        )
    return unfenced(text.replace("\0", "").rstrip("\x1a"))


def from_records(records: list[tuple[str, Any]]) -> Table:
    for place, record in records:
        if not isinstance(record, dict):
            raise ValueError(f"{place} is not an object. Give each task as named fields")
    names: dict[str, str] = {}  # One spelling for each name, however the rows write it.
    rows = []
    for _, record in records:
        row = {}
        for key, value in record.items():
            spelling = str(key).strip()
            name = names.setdefault(spelling.lower(), spelling)
            row[name] = value
        rows.append(row)
    return Table(list(names.values()), rows, [place for place, _ in records])


def _from_grid(grid: grids.Grid) -> Table:
    grid = [(line, cells) for line, cells in grid if any(cell.strip() for cell in cells)]
    if not grid:
        return Table([], [], [])
    start = grids.header_position([cells for _, cells in grid[:_HEADER_WITHIN]])
    header = [" ".join(cell.split()) for cell in grid[start][1]]
    if repeated := [n for n, count in Counter(map(str.lower, header)).items() if n and count > 1]:
        raise ValueError(f"two columns are named '{repeated[0]}'. Rename one")
    rows = []
    places = []
    for line, cells in grid[start + 1 :]:
        if any(cell.strip() for cell in cells[len(header) :]):
            raise ValueError(
                f"row {line} has {len(cells)} cells under a header of {len(header)}. "
                "Put quotes around text that contains the separator"
            )
        if [" ".join(cell.split()) for cell in cells] != header:  # Joined exports repeat it.
            rows.append({name: cell for name, cell in zip(header, cells, strict=False) if name})
            places.append(f"row {line}")
    return Table([name for name in header if name], rows, places)


def cell_text(value: Any) -> str:
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    if value is None:
        return ""
    text = value if isinstance(value, str) else to_json(value)
    # Exports leave NULs as padding, and half an emoji where they cut a text short.
    return text.replace("\0", "").encode(errors="replace").decode().strip()


def structured(value: Any) -> Any:
    """The list or object that a cell holds as JSON text, or else the cell."""
    if isinstance(value, str) and value.lstrip().startswith(("[", "{")):
        try:
            return json.loads(value)
        except (ValueError, RecursionError):
            return value
    return value
