"""The user's own agent, grader and environment, as far as a score depends on them."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from pydantic import Field

from wikiskill.agents.command import CommandAgent
from wikiskill.agents.registry import agent_type
from wikiskill.clients.registry import client_named
from wikiskill.core import plugins
from wikiskill.core.errors import InputError
from wikiskill.core.record import Record
from wikiskill.core.settings import Settings
from wikiskill.graders.custom import COMMAND
from wikiskill.graders.registry import grader_name
from wikiskill.system import fingerprints
from wikiskill.util.hashing import digest


class Code(Record):
    """A digest of one command or Python object, with the files that it was made from."""

    name: str
    digest: str
    files: dict[str, str] = Field(default_factory=dict)
    """Paths from the workspace and their digests, which a reader can check without running them."""

    def is_unchanged(self, root: Path) -> bool:
        """A missing file is no change: a clone may be far from the agent that it was made with."""
        present = [root / path for path in self.files if (root / path).is_file()]
        return _digests(present, root).items() <= self.files.items()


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


def code_of(setting: str, settings: Settings, objects: Mapping[str, Any], root: Path) -> Code:
    name = code_names(settings)[setting]
    if setting in objects:
        files = _digests(fingerprints.source_files(objects[setting]), root)
        return Code(name=name, digest=fingerprints.fingerprint(objects[setting]), files=files)
    if name.startswith(COMMAND) or (setting == "agent" and agent_type(settings) is CommandAgent):
        command = name.removeprefix(COMMAND)
        files = _digests(fingerprints.command_scripts(command), root)
        return Code(name=name, digest=fingerprints.command_fingerprint(command), files=files)
    return Code(name=name, digest=name)


def _digests(paths: Iterable[Path], root: Path) -> dict[str, str]:
    return {os.path.relpath(path, root): digest(path.read_bytes().hex()) for path in paths}
