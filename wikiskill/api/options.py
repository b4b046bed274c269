"""A caller's options as settings that can be saved."""

import os
from pathlib import Path
from typing import Any

from wikiskill.clients.registry import client_named
from wikiskill.core import plugins
from wikiskill.core.plugins import object_name
from wikiskill.core.settings import ROLES
from wikiskill.graders.custom import COMMAND
from wikiskill.graders.registry import spelled_out
from wikiskill.system.commands import anchored


def portable(options: dict[str, Any], root: Path) -> tuple[dict[str, Any], dict[str, Any]]:
    """Settings that mean the same from any folder, and the Python objects that cannot be saved."""

    def relative(path: Any) -> str:
        return os.path.relpath(Path(path).expanduser().resolve(), root)

    objects = {}
    for name in (*ROLES, "agent", "grader", "strategy"):
        if name in options and not isinstance(options[name], str | dict):
            objects[name] = options[name]
            options[name] = object_name(objects[name])
        elif name in options and name not in ROLES:
            options[name] = _anchored_name(name, options[name])
    if not isinstance(options.get("tasks", ""), str | os.PathLike):
        objects["tasks"], options["tasks"] = options["tasks"], None
    for name in ("tasks", "data"):
        if options.get(name):
            options[name] = relative(options[name])
    if skills := options.get("skill"):
        options["skill"] = [
            relative(p) for p in ([skills] if isinstance(skills, str | os.PathLike) else skills)
        ]
    if url := options.pop("optimizer_base_url", None):
        role = options.get("optimizer", {})
        options["optimizer"] = ({"spec": role} if isinstance(role, str) else role) | {
            "base_url": url
        }
    return options, objects


def _anchored_name(setting: str, name: str) -> str:
    name = spelled_out(name) if setting == "grader" else name
    if name.startswith(COMMAND):
        return COMMAND + anchored(name.removeprefix(COMMAND))
    if not plugins.is_reference(name):
        return anchored(name)
    module, _, attribute = name.rpartition(":")
    file = Path(module if module.endswith(".py") else f"{module}.py")
    return f"{file.absolute()}:{attribute}" if file.is_file() and not client_named(name) else name
