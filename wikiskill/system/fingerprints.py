"""Version 0.1's digests of the user's code, which the scores in its workspaces are keyed by.

They miss some changes. `python_inputs` and `script_inputs` find those.
"""

import inspect
import re
import shutil
from pathlib import Path
from typing import Any

from wikiskill.system.commands import words_of
from wikiskill.util.hashing import digest


def fingerprint(thing: Any, callers: tuple[Any, ...] = ()) -> str:
    """Changes when the user's code does, so that its cached scores are not reused."""
    if hasattr(thing, "get_graph"):  # A LangChain Runnable shows its parts in its repr.
        inner = getattr(thing, "func", None)
        return digest(re.sub(r"0x[0-9a-f]+", "", repr(thing)), inner and fingerprint(inner))
    if hasattr(thing, "func") and hasattr(thing, "keywords"):
        return digest(fingerprint(thing.func), _plain([*thing.args, *thing.keywords.values()]))
    if not inspect.isroutine(thing) and not inspect.isclass(thing):
        return digest(fingerprint(type(thing)), _plain(getattr(thing, "__dict__", {}).values()))
    try:
        source = inspect.getsource(thing)
    except (OSError, TypeError):
        code = getattr(thing, "__code__", None)
        source = f"{code.co_code.hex()}{_plain(code.co_consts)}" if code else ""
    if not inspect.isfunction(thing):
        return digest(thing.__qualname__, source)
    outer = inspect.getclosurevars(thing)
    texts = [value for value in outer.globals.values() if isinstance(value, str)]
    helpers = [
        fingerprint(value, (*callers, thing))
        for value in (*outer.globals.values(), *outer.nonlocals.values())
        if inspect.isfunction(value)
        and value.__module__ == thing.__module__
        and value not in (*callers, thing)
    ]
    return digest(
        source, helpers, _plain([*outer.nonlocals.values(), *(thing.__defaults__ or ()), *texts])
    )


def _plain(values: Any) -> list[Any]:
    return [value for value in values if isinstance(value, str | int | float)]


def command_fingerprint(command: str) -> str:
    """Covers the scripts that the command names, so that editing one is noticed."""
    return digest(command, [path.read_bytes().hex() for path in _command_scripts(command)])


def _command_scripts(command: str) -> list[Path]:
    paths = [Path(word) for word in words_of(command) if word.startswith("/") and len(word) < 255]
    outputs = {Path(word) for word in re.findall(r">\s*['\"]?([^\s'\";]+)", command)}
    files = [p for p in paths if p not in outputs and p.is_file() and p.stat().st_size < 1e6]
    return [path for path in files if _is_code(path)]


def _is_code(path: Path) -> bool:
    suffixes = (".py", ".sh", ".js", ".mjs", ".ts", ".rb", ".pl", ".md", ".yaml", ".yml", ".toml")
    return path.suffix in suffixes or shutil.which(path) is not None
