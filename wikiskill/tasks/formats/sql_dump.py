"""The tables and rows of an SQL script or a MySQL dump, as SQLite databases."""

import re
import sqlite3
from collections.abc import Iterator

_TOKEN = re.compile(
    r"""'(?:[^'\\]|\\.|'')*+'|"[^"]*"|`[^`]*`|--[^\n]*|/\*.*?\*/|[^'"`;/-]+|.""", re.DOTALL
)
_USE = re.compile(r"(?i)USE\s+`?([^`\s]+)")
_KEPT = re.compile(r"(?i)CREATE\s+TABLE|DROP\s+TABLE|INSERT\s+INTO")
_DUMPED_COLUMN = re.compile(r"(?:^|,)\s*(`[^`]+`)\s+(?!ASC\b|DESC\b)(\w+)")
_ESCAPES = {"n": "\n", "r": "\r", "t": "\t", "0": "", "'": "''"}


def databases_in(script: str, default_name: str) -> dict[str, bytes]:
    """By their names in lower case. Users, keys and other statements are left out."""
    connections: dict[str, sqlite3.Connection] = {}
    name = default_name.lower()
    for statement in _statements(script):
        if use := _USE.match(statement):
            name = use[1].lower()
        elif _KEPT.match(statement):
            if name not in connections:
                connections[name] = sqlite3.connect(":memory:", isolation_level=None)
            try:
                connections[name].execute(_portable(statement))
            except sqlite3.Error as error:
                raise ValueError(
                    f"SQLite cannot load `{statement[:60]}` of {default_name}.sql ({error}). "
                    "Rewrite that statement"
                ) from None
    return {name: connection.serialize() for name, connection in connections.items()}


def _statements(script: str) -> Iterator[str]:
    parts: list[str] = []
    for match in _TOKEN.finditer(script + "\n;"):
        token = match[0]
        if token == ";":
            yield "".join(parts).strip()
            parts = []
        elif token.startswith("'"):
            parts.append(re.sub(r"\\(.)", lambda escape: _ESCAPES.get(escape[1], escape[1]), token))
        elif not token.startswith(("--", "/*")):
            parts.append(token)


def _portable(statement: str) -> str:
    """MySQL compares text without regard to case, and its gold queries rely on that."""
    if not statement.upper().startswith("CREATE") or "ENGINE=" not in statement:
        return statement
    head, _, body = statement.partition("(")
    columns = [f"{name} {kind} COLLATE NOCASE" for name, kind in _DUMPED_COLUMN.findall(body)]
    return f"{head}({', '.join(columns)})"
