"""A task file that grows row by row, and that a person may edit between runs."""

import csv
import io
from pathlib import Path
from typing import Any

from wikiskill.core.errors import InputError
from wikiskill.tasks.table import cell_text, read_table
from wikiskill.util import yamlish
from wikiskill.util.json_text import to_json

SUFFIXES = (".csv", ".tsv", ".jsonl", ".json", ".yaml", ".yml")


def rows_in(path: Path) -> list[dict[str, Any]]:
    if path.suffix.lower() not in SUFFIXES:
        raise InputError(
            f"Cannot write {path}. Give --to a name that ends in {', '.join(SUFFIXES)}."
        )
    return read_table(path).rows if path.exists() else []


def save(path: Path, rows: list[dict[str, Any]]) -> None:
    partial = path.with_name(f".{path.name}.partial")
    partial.write_text(_text(rows, path.suffix.lower()), encoding="utf-8", newline="")
    partial.replace(path)


def _text(rows: list[dict[str, Any]], suffix: str) -> str:
    if suffix == ".jsonl":
        return "".join(to_json(row) + "\n" for row in rows)
    if suffix == ".json":
        return to_json(rows, 2) + "\n"
    if suffix in (".yaml", ".yml"):
        return yamlish.dump(rows)
    text = io.StringIO()
    columns = list(dict.fromkeys(name for row in rows for name in row))
    writer = csv.DictWriter(text, columns, delimiter="\t" if suffix == ".tsv" else ",")
    writer.writeheader()
    writer.writerows({name: _inert(cell) for name, cell in row.items()} for row in rows)
    return text.getvalue()


def _inert(cell: Any) -> str:
    """A space keeps a spreadsheet from running it as a formula, and is dropped on reading."""
    text = cell_text(cell)
    return f" {text}" if text.startswith(("=", "+", "-", "@")) else text
