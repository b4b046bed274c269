"""An import hook that answers for modules and names that have moved within a package."""

import importlib
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from importlib.machinery import ModuleSpec, PathFinder
from types import ModuleType
from typing import Any


@dataclass
class ForwardingLoader:
    """Loads a module whose missing names are looked up in their new homes."""

    homes: list[str]
    renamed: Mapping[str, str]
    real: Any
    """The loader of the module's own file, or None if the whole module has moved."""

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        def look_up(name: str) -> Any:
            # `from package import submodule` asks here first, and must be told no.
            folders = vars(module).get("__path__", [])
            if not name.startswith("__") and not PathFinder.find_spec(name, folders):
                for home in map(importlib.import_module, self.homes):
                    for spelling in (name, self.renamed.get(name)):
                        if spelling in vars(home):
                            return vars(home)[spelling]
            raise AttributeError(f"module '{module.__name__}' has no attribute '{name}'")

        if self.real:
            module.__loader__ = self.real
            self.real.exec_module(module)
        vars(module)["__getattr__"] = look_up


@dataclass
class MovedModules:
    """Finds the modules of a table of moves, whether or not they still have a file."""

    homes: Mapping[str, list[str]]
    renamed: Mapping[str, str]

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if name not in self.homes:
            return None
        spec = PathFinder.find_spec(name, path)
        if spec is None or spec.origin is None:  # A folder with only __pycache__ left has none.
            spec = ModuleSpec(name, None, is_package=True)
        loader: Any = ForwardingLoader(self.homes[name], self.renamed, spec.loader)
        spec.loader = loader
        return spec


def install(package: str, moved: Mapping[str, str], renamed: Mapping[str, str]) -> None:
    homes = {
        f"{package}.{old}": [f"{package}.{home}" for home in new.split()]
        for old, new in moved.items()
    }
    sys.meta_path.insert(0, MovedModules(homes, renamed))
