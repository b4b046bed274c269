"""Records what a release promised. Run it with that release on the path, never with a later one:

PYTHONPATH=RELEASE:RELEASE/tests:tests/released/format1 python tests/released/record.py
"""

import ast
import json
import os
import sqlite3
import subprocess
import tempfile
from pathlib import Path

import typer
from scripted import Server, role_of, tickets
from typer.testing import CliRunner

import wikiskill
from wikiskill.cli import app

HERE = Path(__file__).parent.absolute()
RELEASE = Path(wikiskill.__file__).parent.parent
# The address is part of every key, so it is fixed, and the scripted server is its proxy.
MODEL = {"model": "openai:m", "base_url": "http://model.invalid/v1"}
WORKSPACES = {
    "model": MODEL,
    "python": MODEL
    | {"agent": "desk_agent:agent", "grader": 'command:grep -qFf "$WIKISKILL_EXPECTED"'},
}
COMMANDS = [
    "init",
    "evolve",
    "evolve --dry-run",
    "eval",
    "status",
    "log",
    "diff",
    "why crash",
    "report",
    "export --to out",
    "compact",
    "compact --skills",
    "rollback",
]


def fields(value, path=""):
    """Every path to a value in a JSON result, with its type."""
    if isinstance(value, dict):
        return {found for key, item in value.items() for found in fields(item, f"{path}.{key}")}
    if isinstance(value, list):
        return {found for item in value for found in fields(item, f"{path}[]")} or {path}
    return {f"{path}: {type(value).__name__}"}


def json_fields(workspace):
    found = {}
    for command in COMMANDS:
        done = CliRunner().invoke(app, [*command.split(), "-w", workspace, "--json"])
        found[command] = sorted(fields(json.loads(done.stdout)))
    return found


def flags():
    group = typer.main.get_command(app)
    return {
        name: sorted(flag for p in command.params for flag in [*p.opts, *p.secondary_opts])
        for name, command in group.commands.items()
    }


def dotted_paths():
    found = {}
    for file in sorted(RELEASE.glob("wikiskill/**/*.py")):
        module = ".".join(file.relative_to(RELEASE).with_suffix("").parts)
        names = []
        for node in ast.parse(file.read_text()).body:
            if isinstance(node, ast.Assign | ast.AnnAssign):
                targets = node.targets if isinstance(node, ast.Assign) else [node.target]
                names += [n.id for t in targets for n in ast.walk(t) if isinstance(n, ast.Name)]
            elif isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
                names.append(node.name)
        public = " ".join(name for name in names if not name.startswith("_"))
        found[module.removesuffix(".__init__")] = public
    return found


def save_workspace(name, server):
    """Two whole iterations with a verdict, and a third that stopped before its curator."""
    wikiskill.evolve(name, tasks=tickets(24), iterations=2, progress=False, **WORKSPACES[name])
    server.fault = lambda body: role_of(body) == "curator" and (402, {})
    CliRunner().invoke(app, ["evolve", "-w", name, "--iterations", "3"])
    server.fault = lambda body: None
    history = subprocess.check_output(["git", "-C", name, "fast-export", "main"])
    (HERE / "format1" / f"{name}.fast-export").write_bytes(history)
    journal = sqlite3.connect(f"{name}/.wikiskill/journal.sqlite")
    (HERE / "format1" / f"{name}.journal.sql").write_text("\n".join(journal.iterdump()) + "\n")


def main():
    with tempfile.TemporaryDirectory() as folder, Server() as server:
        os.chdir(folder)
        os.environ["http_proxy"] = server.url.removesuffix("/v1")
        for name in WORKSPACES:
            save_workspace(name, server)
        prompts = RELEASE / "prompts"
        contract = {
            "all": wikiskill.__all__,
            "flags": flags(),
            "json": json_fields("model"),
            "prompts": sorted(str(p.relative_to(prompts)) for p in prompts.rglob("*.j2")),
            "paths": dotted_paths(),
        }
    (HERE / "contract.json").write_text(json.dumps(contract, indent=1) + "\n")


if __name__ == "__main__":
    main()
