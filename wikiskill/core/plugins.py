"""Objects that users pick by short name or as `module:object`."""

import importlib
import importlib.util
import inspect
import re
import sys
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from wikiskill.core.errors import InputError
from wikiskill.util.hashing import digest


def is_reference(text: str) -> bool:
    return re.fullmatch(r"(?:[\w.]+|.+\.py):[A-Za-z_][\w.]*", text) is not None


def resolve(kind: str, name: str, known: Mapping[str, str]) -> Any:
    if name not in known and not is_reference(name):
        raise InputError(f"Unknown {kind} '{name}'. Use {', '.join(known)} or module:object.")
    return load(known.get(name, name))


def load(reference: str) -> Any:
    source, _, attribute = reference.rpartition(":")
    try:
        found: Any = _import(source)
        for part in attribute.split("."):
            found = getattr(found, part)
    except InputError:
        raise
    except Exception as error:
        raise InputError(
            f"Cannot load {reference}: {type(error).__name__}: {error}. "
            "Check the name, and that the module imports from this folder."
        ) from error
    return found


def _import(source: str) -> Any:
    if not source.endswith(".py"):
        if str(Path.cwd()) not in sys.path:
            sys.path.append(str(Path.cwd()))
        return importlib.import_module(source)
    path = Path(source).resolve()
    spec = importlib.util.spec_from_file_location(f"{path.stem}_{digest(str(path))}", path)
    assert spec and spec.loader
    sys.path.append(str(path.parent))
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


PYTHON = "python:"
"""Stands in the settings for an object that a Python caller passed."""


def object_name(thing: Any) -> str:
    name = re.sub(r"\W", "", getattr(thing, "__name__", type(thing).__name__))
    if hasattr(thing, "bind_tools"):  # A chat model's own settings decide its replies.
        shown = {"model": getattr(thing, "model", None), **thing._identifying_params}
        plain = {k: v for k, v in shown.items() if isinstance(v, str | int | float)}
        name += f"_{digest(plain, getattr(thing, 'model_name', None))[:8]}"
    return PYTHON + name


def wants_context(function: Callable[..., Any]) -> bool:
    """Whether a user's function has a required `context` after its two usual parameters."""
    try:
        parameters = list(inspect.signature(function).parameters.values())
    except ValueError:  # Some built-in functions have no signature.
        return False
    return any(p.name == "context" and p.default is p.empty for p in parameters[2:])
