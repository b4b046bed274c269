"""The user's own agent, grader and environment, as far as a score depends on them."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from pydantic import Field

from wikiskill.agents.command import CommandAgent
from wikiskill.agents.graph import is_graph
from wikiskill.agents.registry import agent_type
from wikiskill.clients.registry import client_named
from wikiskill.core import plugins
from wikiskill.core.errors import InputError
from wikiskill.core.record import Record
from wikiskill.core.settings import Settings
from wikiskill.graders.custom import COMMAND
from wikiskill.graders.registry import CORRECTED, grader_name
from wikiskill.system import fingerprints
from wikiskill.system.python_inputs import PythonInputs
from wikiskill.system.script_inputs import command_files, is_script
from wikiskill.util.hashing import digest


class Code(Record):
    """One command or Python object: its digest in the experiment, and what that was made from."""

    name: str
    digest: str
    inputs: dict[str, str] = Field(default_factory=dict)
    """Digests of its files, functions and variables. It is other code once one of them changes."""
    files: dict[str, str] = Field(default_factory=dict)
    """Digests by path from the workspace, which a reader can check without running anything."""

    def is_unchanged(self, root: Path) -> bool:
        """A missing file is no change: a clone may be far from the agent that it was made with."""
        present = [root / path for path in self.files if (root / path).is_file()]
        return _digests(present, root).items() <= self.files.items()

    def changed_in(self, newer: "Code") -> list[str]:
        return [name for name, old in self.inputs.items() if newer.inputs.get(name) != old]

    def continued_by(self, newer: "Code") -> "Code":
        """The same code keeps its digest, and so its scores."""
        if newer.name != self.name or self.changed_in(newer):
            return newer
        outputs = newer.inputs.keys() - self.inputs.keys()
        files = {path: value for path, value in newer.files.items() if path not in outputs}
        return self.model_copy(update={"files": files})

    def without_outputs(self, after_run: "Code", root: Path) -> "Code":
        """What changes during a run, such as a log or a counter, is the code's own doing."""
        outputs = [
            name
            for name in self.changed_in(after_run)
            if not (name in self.files and is_script(root / name))
            and not name.endswith(("()", ".py"))
        ]
        entries = tuple(f"{name}[" for name in outputs)
        inputs = {
            n: v for n, v in self.inputs.items() if n not in outputs and not n.startswith(entries)
        }
        files = {path: value for path, value in self.files.items() if path not in outputs}
        return self.model_copy(update={"inputs": inputs, "files": files})


def code_names(settings: Settings) -> dict[str, str]:
    return {
        "agent": settings.agent or "",
        "grader": grader_name(settings),
        "environment": settings.environment or "",
    }


def is_object(name: str) -> bool:
    return plugins.is_reference(name) and not name.startswith(COMMAND) and not client_named(name)


def load_objects(settings: Settings, passed: Mapping[str, Any]) -> dict[str, Any]:
    """The Python objects that the settings name. This imports the user's modules."""
    objects = {}
    for setting, name in code_names(settings).items():
        if setting in passed:
            objects[setting] = passed[setting]
        elif name.startswith(plugins.PYTHON):
            raise InputError(
                f"This workspace's {setting} was a Python object. Pass it again, or name one "
                f"with --{setting}."
            )
        elif is_object(name):
            objects[setting] = plugins.load(name)
    return objects


def code_of(
    setting: str, settings: Settings, objects: Mapping[str, Any], root: Path, released: bool = False
) -> Code:
    """With `released`, it gets the digest that version 0.1 gave it, to keep that one's scores."""
    name = code_names(settings)[setting]
    if setting == "grader" and settings.grader in CORRECTED:
        return Code(name=name, digest=f"{name}, corrected")
    if setting in objects:
        found = PythonInputs(objects[setting])
        inputs, files = found.values, _digests(sorted(found.files), root)
        old_digest = fingerprints.fingerprint(objects[setting])
        if is_graph(objects[setting]) and settings.instruction:  # Version 0.1 did not pass it on.
            old_digest = digest(old_digest, "with the instruction")
    elif name.startswith(COMMAND) or (setting == "agent" and agent_type(settings) is CommandAgent):
        command = name.removeprefix(COMMAND)
        inputs = files = _digests(command_files(command), root)
        old_digest = fingerprints.command_fingerprint(command)
    else:
        return Code(name=name, digest=name)
    new_digest = digest(old_digest, list(inputs.values()))
    return Code(
        name=name, digest=old_digest if released else new_digest, inputs=inputs, files=files
    )


def _digests(paths: Iterable[Path], root: Path) -> dict[str, str]:
    return {os.path.relpath(path, root): digest(path.read_bytes().hex()) for path in paths}
