"""InterCode's CTF, Bash and SQL tasks. Their rows do not name the files that they need."""

import re
from collections.abc import Iterator
from pathlib import Path

from wikiskill.core.checks import Check, Container
from wikiskill.system.database import QueryError, run_query
from wikiskill.system.process import fresh_folder
from wikiskill.tasks.formats.case import Case, texts
from wikiskill.tasks.formats.chat import Chat
from wikiskill.tasks.formats.dockerfile import SYSTEM_FOLDERS
from wikiskill.tasks.formats.files import read_text
from wikiskill.tasks.formats.sql_dump import databases_in
from wikiskill.tasks.row_files import files_under
from wikiskill.tasks.table import Table, cell_text
from wikiskill.util.hashing import digest

DATABASE = "db.sqlite"


def _has(table: Table, *columns: str) -> bool:
    return {"query", "gold", *columns} <= {*table.columns}


def is_ctf(table: Table, path: Path) -> bool:
    is_tagged = _has(table, "task_id", "source", "tags")
    return is_tagged or (_has(table, "task_id") and (path.parent / "task_assets").is_dir())


def ctf_cases(table: Table, path: Path) -> Iterator[Case]:
    assets = path.parent / "task_assets"
    if not assets.is_dir():
        raise ValueError(f"the tasks' files belong in {assets}, which is missing. Put it there")
    for row, place in table.placed_rows():
        case = Case.of_row(row | {"id": row.get("task_id")}, place)
        case.chat = Chat.of(row.get("query"))
        for name, file in files_under(assets, case.id).items():
            if not (inside := name.partition("/")[2]).startswith("solution/"):
                case.files[inside] = file
        if row.get("setup"):
            case.obstacles.append("a `setup` command, which needs the network")
        if flags := texts(row.get("gold")):
            case.checks = [Check(kind="answer", values=flags)]
        yield case


def is_bash(table: Table, path: Path) -> bool:
    return _has(table) and (_setup_script(path).is_file() or path.name.startswith("nl2bash"))


def _setup_script(path: Path) -> Path:
    name = f"setup_{path.stem.replace('nl2bash', 'nl2b')}.sh"
    places = [path.parent / name, path.parent.parent.parent / "docker/bash_scripts" / name]
    return next(filter(Path.is_file, places), path.parent / "setup.sh")


def bash_cases(table: Table, path: Path) -> Iterator[Case]:
    script = read_text(_setup_script(path))
    naming = " ".join(re.findall(r"(?m)^\s*\w+=.*|\bmkdir\b[^\n;&|>]*", script))
    made = set(re.findall(r"""[\s=]["']?/([\w-]+)""", naming)) - SYSTEM_FOLDERS
    container = Container(
        workdir="/work",
        needs_image=False,
        folders=[f"/{name}" for name in sorted(made)],
        setup=script,
    )
    for row, place in table.placed_rows():
        case = Case.of_row(row, place)
        case.chat = Chat.of(row.get("query"))
        case.data = container.as_data()
        if gold := "; ".join(texts(row.get("gold"))):
            case.checks = [Check(kind="same-effect", values=[gold])]
        yield case


def is_sql(table: Table, path: Path) -> bool:
    return _has(table, "db") and (any(path.parent.glob("*.sql")) or "db_tables" in table.columns)


def sql_cases(table: Table, path: Path) -> Iterator[Case]:
    databases: dict[str, bytes] = {}
    for dump in sorted(path.parent.glob("*.sql")):
        databases |= databases_in(read_text(dump), dump.stem)
    if not databases:
        raise ValueError(f"there is no .sql file with its databases in {path.parent}. Put it there")
    with fresh_folder() as scratch:
        for name, content in databases.items():
            (scratch / digest(name)).write_bytes(content)
        for row, place in table.placed_rows():
            name, gold = cell_text(row.get("db")).lower(), cell_text(row.get("gold"))
            case = Case.of_row(row, place)
            case.id = case.id or f"t-{digest(name, cell_text(row.get('query')))[:8]}"
            case.group = case.group or digest(name, gold)[:8]  # One query is asked in several ways.
            if name not in databases:
                case.obstacles.append(f"the database {name}, which no .sql file makes")
                yield case
                continue
            try:
                run_query(scratch / digest(name), gold)
            except QueryError:
                case.obstacles.append("a gold query that SQLite cannot run")
            if question := "\n".join(texts(row.get("query")) + texts(row.get("evidence"))):
                how = f"Explore the SQLite database {DATABASE}, and answer with one query."
                case.chat = Chat.of(f"{question}\n\n{how}")
            case.files[DATABASE] = case.hidden[DATABASE] = databases[name]
            if gold:
                case.checks = [Check(kind="same-rows", values=[gold], file=DATABASE)]
            yield case
