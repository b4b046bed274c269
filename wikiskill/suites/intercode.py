"""InterCode's three environments, from a copy of its repository or of one of its data folders."""

from pathlib import Path

from wikiskill.core.settings import Settings
from wikiskill.suites.files import find
from wikiskill.tasks.formats import intercode
from wikiskill.tasks.formats.case import Case, as_source
from wikiskill.tasks.reader import TaskSource
from wikiskill.tasks.table import read_table

_KINDS = {
    "ctf": (intercode.is_ctf, intercode.ctf_cases),
    "bash": (intercode.is_bash, intercode.bash_cases),
    "sql": (intercode.is_sql, intercode.sql_cases),
}


def load(data: Path, settings: Settings, kind: str, files: str) -> TaskSource:
    fits, read = _KINDS[kind]
    cases: list[Case] = []
    for file in find(data, files, "tasks.json"):
        if fits(table := read_table(file), file):
            cases += read(table, file)
    return as_source(f"InterCode's {kind} tasks", cases)
