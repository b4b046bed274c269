"""What a user's Python agent or grader depends on: its code, and the variables that it reads."""

import contextlib
import functools
import inspect
import re
import sysconfig
from collections.abc import Iterator
from enum import Enum
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

from wikiskill.system.script_inputs import imported_files
from wikiskill.util.hashing import digest

MAX_DEPTH = 8
# The entries of a small dict are told apart, since it may hold both settings and a counter.
SMALL_DICT = 20
_INSTALLED = [Path(sysconfig.get_path(name)) for name in ("stdlib", "purelib", "platlib")]


class PythonInputs:
    """Follows an object through the user's own code. Installed packages are not entered."""

    def __init__(self, thing: Any) -> None:
        self.values: dict[str, str] = {}
        """A digest of each function and variable, by name."""
        self.files: set[Path] = set()
        self._visited: dict[int, Any] = {}
        self._note("itself", thing)

    def _note(self, name: str, value: Any) -> None:
        if isinstance(value, dict) and len(value) <= SMALL_DICT:
            self.values[name] = digest(sorted(map(str, value)))
            for key, item in value.items():
                self.values[f"{name}[{digest(str(key))[:6]}]"] = digest(self._plain(item, 1))
        else:
            self.values[name] = digest(self._plain(value, 0))

    def _plain(self, value: Any, depth: int) -> Any:
        """Data as JSON. Code is noted under its own name, and stands here as that name."""
        if value is None or isinstance(value, str | int | float):
            return value
        if depth > MAX_DEPTH:
            return "..."
        if isinstance(value, dict):
            return sorted((str(key), digest(self._plain(v, depth + 1))) for key, v in value.items())
        if isinstance(value, list | tuple):
            return [self._plain(item, depth + 1) for item in value]
        if isinstance(value, set | frozenset):
            return sorted(digest(self._plain(item, depth + 1)) for item in value)
        if isinstance(value, bytes | Path | Enum | re.Pattern):
            return repr(value)
        if isinstance(value, functools.partial):
            return self._plain([value.func, value.args, value.keywords], depth + 1)
        if inspect.ismethod(value):
            return self._plain([value.__func__, value.__self__], depth + 1)
        if id(value) not in self._visited:
            self._visited[id(value)] = value  # Kept, so that its id is not used again.
            self._enter(value)
        named = inspect.isfunction(value) or inspect.isclass(value)
        return value.__qualname__ if named else type(value).__qualname__

    def _enter(self, value: Any) -> None:
        if inspect.isclass(value):
            for base in filter(users_file, value.__mro__):
                for name, member in vars(base).items():
                    if name in ("__init__", "__call__") or not name.startswith("__"):
                        self._note(
                            f"{base.__qualname__}.{name}", getattr(member, "__func__", member)
                        )
        elif inspect.isfunction(value) and not _is_installed(Path(value.__code__.co_filename)):
            self._enter_function(value)
        elif users_file(type(value)) and not inspect.ismodule(value):
            self._plain(type(value), 0)
            for name, member in getattr(value, "__dict__", {}).items():
                self._note(f"{type(value).__qualname__}().{name}", member)
        elif not inspect.ismodule(value):
            # A decorator or a LangChain Runnable around the user's function.
            if hasattr(value, "get_graph"):  # Its repr shows its prompts and models.
                shown = re.sub(r"0x[0-9a-f]+", "", repr(value))
                self.values[f"{type(value).__name__} {len(self._visited)}"] = digest(shown)
            for wrapper_field in ("__wrapped__", "func", "afunc", "first", "middle", "last"):
                self._plain(getattr(value, "__dict__", {}).get(wrapper_field), 0)

    def _enter_function(self, function: FunctionType) -> None:
        title, file = function.__qualname__, users_file(function)
        names = set(_names_in(function.__code__))
        self.values[f"{title}()"] = digest(_source(function))
        self._note(f"{title}() defaults", [function.__defaults__, function.__kwdefaults__])
        variables = {
            name: function.__globals__[name] for name in names & function.__globals__.keys()
        }
        for name, cell in zip(
            function.__code__.co_freevars, function.__closure__ or (), strict=True
        ):
            with contextlib.suppress(ValueError):  # The cell is still empty.
                variables[name] = cell.cell_contents
        for name, value in sorted(variables.items()):
            if isinstance(value, ModuleType):
                self._enter_module(value, names)
            elif not name.startswith("__"):
                self._note(name, value)
        if file:
            self.files.add(file)
            # What the function imports only once it runs.
            for path in imported_files(_source(function), file.parent):
                self.files.add(path)
                self.values[path.name] = digest(path.read_bytes().hex())

    def _enter_module(self, module: ModuleType, names: set[str]) -> None:
        if file := users_file(module):
            self.files.add(file)
            for name in sorted(names & vars(module).keys()):
                self._note(f"{module.__name__}.{name}", vars(module)[name])


def users_file(defined: Any) -> Path | None:
    """The file of a function, class or module, unless it is installed or has none."""
    try:
        path = Path(inspect.getfile(defined)).absolute()
    except (TypeError, OSError):
        return None
    return path if path.is_file() and not _is_installed(path) else None


def _is_installed(path: Path) -> bool:
    return any(path.is_relative_to(root) for root in [*_INSTALLED, Path(__file__).parents[1]])


def _names_in(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names_in(constant)


def _source(function: FunctionType) -> str:
    try:
        return inspect.getsource(function.__code__)
    except OSError:  # Typed at a prompt.
        constants = [c for c in function.__code__.co_consts if not isinstance(c, CodeType)]
        return f"{function.__code__.co_code.hex()}{constants}"
