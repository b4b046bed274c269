"""Find a benchmark's files in its data folder, and read their rows."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from wikiskill.core.errors import missing_extra
from wikiskill.tasks.table import read_table


def find(data: Path, *patterns: str) -> list[Path]:
    """The files that match the first pattern that matches any, at whatever depth."""
    for pattern in patterns:
        if data.is_file() and data.match(pattern):
            return [data]
        if files := sorted(data.rglob(pattern)):
            return files
    raise FileNotFoundError(f"no file matches {' or '.join(patterns)}")


def rows(data: Path, *patterns: str) -> Iterator[dict[str, Any]]:
    for file in find(data, *patterns):
        if file.suffix == ".parquet":
            yield from _parquet(file)
        else:
            yield from read_table(file).rows


def _parquet(file: Path) -> list[dict[str, Any]]:
    try:
        from pyarrow import parquet
    except ImportError:
        raise missing_extra("Reading Parquet", "datasets") from None
    return list(parquet.read_table(file).to_pylist())
