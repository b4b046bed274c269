"""Finished calls and rollouts, so that a resumed run pays for none of them again."""

import json
import sqlite3
from pathlib import Path
from typing import Any

from wikiskill.core.errors import RunError


class Journal:
    """A key-value cache of JSON values in SQLite. Without a path it is kept in memory."""

    def __init__(self, path: Path | None = None) -> None:
        self._path = path
        try:
            self._database = sqlite3.connect(path or ":memory:", isolation_level=None)
        except sqlite3.Error as error:
            raise self._failed(error) from None
        self._run("PRAGMA journal_mode=WAL")
        self._run("PRAGMA synchronous=NORMAL")
        self._run("PRAGMA wal_autocheckpoint=10000")  # Each checkpoint stalls on the disk.
        self._run("CREATE TABLE IF NOT EXISTS entries (key TEXT PRIMARY KEY, value TEXT NOT NULL)")

    def get(self, key: str) -> Any:
        row = self._run("SELECT value FROM entries WHERE key = ?", key)
        return json.loads(row[0]) if row else None

    def put(self, key: str, value: Any) -> None:
        self._run("REPLACE INTO entries VALUES (?, ?)", key, json.dumps(value))

    def close(self) -> None:
        self._database.close()

    def _run(self, statement: str, *values: str) -> Any:
        try:
            return self._database.execute(statement, values).fetchone()
        except sqlite3.Error as error:
            raise self._failed(error) from None

    def _failed(self, error: sqlite3.Error) -> RunError:
        damaged = error.sqlite_errorname in ("SQLITE_CORRUPT", "SQLITE_NOTADB")
        remedy = "Delete it (finished iterations are in git)" if damaged else "Free some disk space"
        return RunError(f"Cannot use {self._path}: {error}. {remedy}, then repeat the command.")
