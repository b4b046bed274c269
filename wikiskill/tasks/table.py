"""Rows of named cells from CSV, TSV, xlsx, JSON, JSON Lines or YAML, as people save them."""

import re
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from wikiskill.core.errors import InputError
from wikiskill.tasks import documents, grids
from wikiskill.util.encoding import decode, detect_encoding
from wikiskill.util.json_text import to_json
from wikiskill.util.markdown import unfenced

MAX_FILE_BYTES = 200_000_000
_HEADER_WITHIN = 30
_CYRILLIC_WORD = re.compile(r"\b[\u0410-\u044f\u0401\u0451]{2,}\b")
_ACCENT_IN_LATIN_WORD = re.compile(rb"[A-Za-z][\xc0-\xff]|[\xc0-\xff][A-Za-z]")
_ONE_KANJI_CELL = re.compile(rb'(?m)(?:^|[,;\t"])[\x82-\x9f][@-\xfc](?:[,;\t"\r]|$)')
_JAPANESE_WORD = re.compile(
    r"(?<![A-Za-z\uff61-\uff9f])[\u3040-\u30ff\u4e00-\u9fff]{2,}(?![A-Za-z])"
)


@dataclass(frozen=True)
class Table:
    """A task file's rows, each a mapping from column names to cells."""

    columns: list[str]
    rows: list[dict[str, Any]]
    places: list[str]
    """Where each row is, such as "row 12", for messages."""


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
    if suffix in (".yaml", ".yml"):
        return from_records(documents.from_yaml(text))
    if suffix in (".json", ".jsonl", ".ndjson") or text.lstrip().startswith(("{", "[{", "[\n")):
        return from_records(documents.from_json(text))
    return _from_grid(grids.delimited(text))


def _text(data: bytes, encoding: str | None) -> str:
    try:
        text = decode(data, encoding)
    except LookupError:
        raise ValueError(f"there is no encoding '{encoding}'. Try cp1251 or shift_jis") from None
    if text.count("\0") > len(text) / 10:
        raise ValueError("it is not text. Save it as xlsx or CSV")
    if not encoding and _is_garbled(data, text):
        raise ValueError(
            "its encoding is unclear. Save it as UTF-8, or give --encoding (cp1251, ...)"
        )
    return unfenced(text.replace("\0", "").rstrip("\x1a"))


def _is_garbled(data: bytes, text: str) -> bool:
    """Whether the file is in a code page that was not detected, judged by what `text` became."""
    detected = detect_encoding(data)
    if detected == "cp1252":
        # Western text has few accents; read this way, Cyrillic or Japanese is nothing else.
        return bool(documents.GARBLED.search(text)) or _is_cyrillic(data) or _is_japanese(data)
    damaged = text.count("\ufffd") > data.count("\ufffd".encode())
    return detected == "utf-8" and damaged and _is_japanese(data)


def _is_cyrillic(data: bytes) -> bool:
    """Labels such as "да" are too short for chardet to tell from accents."""
    words = _CYRILLIC_WORD.findall(data.decode("cp1251", errors="replace"))
    return len(words) > len(_ACCENT_IN_LATIN_WORD.findall(data))


def _is_japanese(data: bytes) -> bool:
    text = data.decode("cp932", errors="replace")
    if "\ufffd" in text:
        return False
    return bool(_JAPANESE_WORD.search(text) or _ONE_KANJI_CELL.search(data))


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
