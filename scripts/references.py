"""Write the manual's three reference pages from the code: settings, commands and the Python API."""

import ast
import importlib
import inspect
import json
import textwrap
from itertools import pairwise
from pathlib import Path

import typer

import wikiskill
from wikiskill.cli import app
from wikiskill.cli.settings import setting_flags
from wikiskill.core.settings import Role, Settings

DOCS = Path(__file__).parent.parent / "docs"
GENERATED = "`make docs` writes this page from the code."

SETTINGS_HEAD = f"""\
# Settings

Look up what you can change about a run. A workspace keeps its settings in `wikiskill.yaml`. A flag
given to `init` or `evolve` is saved there, and Python callers pass the same names as keyword
arguments. Paths in the file are relative to the workspace. The [glossary](glossary.md) defines the
terms. {GENERATED}
"""
ROLES_HEAD = """
## Roles

`model`, `optimizer` and `judge` each take a [model spec](models.md), or these fields in
`wikiskill.yaml`. A role without a `spec` takes its fields, except `temperature`, from the role
before it.
"""
COMMANDS_HEAD = f"""\
# Commands

Look up a command's arguments and flags. `wikiskill COMMAND --help` prints the same.
[Exit codes and JSON output](budgets.md#call-it-from-a-script) are common to all.
{GENERATED}
"""
API_HEAD = f"""\
# Python API

Look up a function or a type. These are the documented names: your code can rely on them, and any
other name in the package is internal. [Agents](agents.md#python) and [Extending](extending.md) show
them in use. {GENERATED}
"""

SECTIONS = {
    "The package": {"wikiskill": wikiskill.__all__},
    "Results": {
        "wikiskill.core.results": ["Result", "ValidationScores", "Proof", "Usage", "Evaluation"],
        "wikiskill.core.history": ["Iteration"],
        "wikiskill.exporting.installing": ["Exported"],
        "wikiskill.api.standalone": ["Episode"],
    },
    "Traces and skills": {
        "wikiskill.core.trace": ["Step", "Trace"],
        "wikiskill.skills.skill": ["Skill", "Skills"],
    },
    "For an environment": {
        "wikiskill.environments.toolbox": ["Toolbox", "RefusedError"],
        "wikiskill.environments": ["Environment", "EnvironmentContext", "Outcome"],
        "wikiskill.core.schema": ["Tool", "Call"],
    },
    "For a strategy": {
        "wikiskill.strategies": ["Strategy", "Resources", "Turn", "Plan", "Findings", "Proposal"],
        "wikiskill.core.history": ["CurationRecord"],
        "wikiskill.core.errors": ["ReplyError"],
        "wikiskill.models.model": ["Model"],
        "wikiskill.models.messages": ["Reply", "system", "user"],
    },
}
"""The documented names, by section and by the module to import them from."""


def table(header: list[str], rows: list[list[str]]) -> str:
    lines = ["", _row(header), "|-" * len(header) + "|", *map(_row, rows)]
    return "\n".join(lines) + "\n"


def _row(cells: list[str]) -> str:
    return "| " + " | ".join(" ".join(cell.split()).replace("|", r"\|") for cell in cells) + " |"


def _default(value: object) -> str:
    if not isinstance(value, str | int | float | Path) or value == "":
        return ""
    if isinstance(value, str | Path):
        return f"`{value}`"
    return f"`{json.dumps(value)}`"


def settings_page() -> str:
    flags = {flag.name: f"`--{flag.name.replace('_', '-')}`" for flag in setting_flags()}
    settings = [
        [f"`{name}`", flags.get(name, ""), _default(field.default), field.description]
        for name, field in Settings.model_fields.items()
    ]
    roles = [
        [f"`{name}`", _default(field.default), field.description]
        for name, field in Role.model_fields.items()
    ]
    return (
        SETTINGS_HEAD
        + table(["Name", "Flag", "Default", "Meaning"], settings)
        + ROLES_HEAD
        + table(["Name", "Default", "Meaning"], roles)
    )


def commands_page() -> str:
    commands = typer.main.get_command(app).commands
    return COMMANDS_HEAD + "".join(_command(name, command) for name, command in commands.items())


def _command(name: str, command) -> str:
    arguments = [p for p in command.params if p.param_type_name == "argument"]
    usage = " ".join(["wikiskill", name, *map(_spelling, arguments)])
    text = f"\n## {name}\n\n`{usage}`\n\n{command.help}\n"
    listed = [p for p in command.params if p not in arguments or p.help]
    if {flag.name for flag in setting_flags()} <= {p.name for p in listed}:
        text += "\nIt also takes the flag of each [setting](settings.md).\n"
        listed = [p for p in listed if p.name not in Settings.model_fields]
    rows = []
    for parameter in listed:
        default = "" if parameter.default is False else _default(parameter.default)
        if parameter.required:
            default = "Required"
        rows.append([f"`{_spelling(parameter)}`", default, parameter.help or ""])
    return text + table(["Option", "Default", "Meaning"], rows)


def _spelling(parameter) -> str:
    if parameter.param_type_name == "argument":
        return parameter.metavar or parameter.name.upper()
    names = ", ".join([*parameter.opts, *parameter.secondary_opts])
    if parameter.is_flag:
        return names
    return f"{names} {parameter.metavar or parameter.name.upper()}"


def api_page() -> str:
    text = API_HEAD
    for title, modules in SECTIONS.items():
        text += f"\n## {title}\n"
        for module, names in modules.items():
            for name in names:
                text += _entry(module, name)
    return text


def _entry(module: str, name: str) -> str:
    """Read from the source, since a live signature prints addresses and varies with Python."""
    source = inspect.getsource(getattr(importlib.import_module(module), name))
    [node] = ast.parse(textwrap.dedent(source)).body
    text = f"\n### `{module}.{name}`\n"
    if not isinstance(node, ast.ClassDef):
        text += f"\n`{_signature(node)}`\n"
    if docstring := ast.get_docstring(node):
        text += f"\n{docstring}\n"
    if isinstance(node, ast.ClassDef):
        documented = {n for modules in SECTIONS.values() for ns in modules.values() for n in ns}
        for base in map(ast.unparse, node.bases):
            if base in documented:
                text += f"\nIt extends `{base}`.\n"
        if members := _members(node):
            text += table(["Member", "Meaning"], members)
    return text


def _signature(node: ast.FunctionDef | ast.AsyncFunctionDef) -> str:
    arguments = ast.unparse(node.args).removeprefix("self").removeprefix("cls").removeprefix(", ")
    prefix = "async " if isinstance(node, ast.AsyncFunctionDef) else ""
    return f"{prefix}{node.name}({arguments}) -> {ast.unparse(node.returns)}"


def _members(node: ast.ClassDef) -> list[list[str]]:
    members = []
    for member, following in pairwise([*node.body, None]):
        if isinstance(member, ast.AnnAssign | ast.Assign):
            shown = ast.unparse(member)
            is_described = isinstance(following, ast.Expr)
            meaning = following.value.value if is_described else ""
        elif isinstance(member, ast.FunctionDef | ast.AsyncFunctionDef):
            shown = _signature(member)
            if any(ast.unparse(mark).endswith("property") for mark in member.decorator_list):
                shown = f"{member.name}: {ast.unparse(member.returns)}"
            meaning = ast.get_docstring(member) or ""
        else:
            continue
        name = shown.removeprefix("async ")
        if name.startswith("__") or not name.startswith("_"):
            members.append([f"`{shown}`", meaning])
    return members


PAGES = {"settings.md": settings_page, "commands.md": commands_page, "api.md": api_page}

if __name__ == "__main__":
    for file, page in PAGES.items():
        (DOCS / file).write_text(page(), encoding="utf-8")
