"""Run a query that a model wrote: it can only read, for a limited time and number of rows."""

import sqlite3
import time
from contextlib import closing
from pathlib import Path

Row = tuple[str | int | float | bytes | None, ...]

MAX_SECONDS = 5
MAX_ROWS = 10_000
MAX_VALUE_BYTES = 10_000

_READING = {
    sqlite3.SQLITE_SELECT,
    sqlite3.SQLITE_READ,
    sqlite3.SQLITE_FUNCTION,
    sqlite3.SQLITE_RECURSIVE,
}


class QueryError(Exception):
    """A fault of the query, as opposed to a database that cannot be opened."""


def run_query(database: Path, sql: str) -> list[Row]:
    address = f"{database.resolve().as_uri()}?mode=ro"
    with closing(sqlite3.connect(address, uri=True)) as connection:
        # A damaged file must fail here, where it is not taken for a wrong answer.
        connection.execute("SELECT count(*) FROM sqlite_master")
        deadline = time.monotonic() + MAX_SECONDS
        connection.set_progress_handler(lambda: time.monotonic() > deadline, 1000)
        connection.set_authorizer(_only_reading)
        connection.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, MAX_VALUE_BYTES)
        try:
            rows = connection.execute(sql).fetchmany(MAX_ROWS + 1)
        except (sqlite3.Error, ValueError) as error:
            if time.monotonic() > deadline:
                raise QueryError(f"it ran for more than {MAX_SECONDS} seconds") from None
            raise QueryError(str(error)) from None
    if len(rows) > MAX_ROWS:
        raise QueryError(f"it returned more than {MAX_ROWS:,} rows")
    return rows


def _only_reading(action: int, *_details: str | None) -> int:
    """A read-only connection alone would still let ATTACH and VACUUM INTO make files."""
    return sqlite3.SQLITE_OK if action in _READING else sqlite3.SQLITE_DENY
