"""Benchmarks: a YAML file that names a loader for the publisher's format, and default settings."""

from pathlib import Path
from typing import Any

from pydantic import Field, ValidationError

from wikiskill.core import plugins
from wikiskill.core.errors import InputError
from wikiskill.core.prompts import bundled
from wikiskill.core.settings import Section, Settings
from wikiskill.core.settings_file import read_mapping
from wikiskill.suites.download import downloaded
from wikiskill.tasks.reader import TaskSource


class Benchmark(Section):
    """One benchmark's YAML file: where its data is, how to load it, and its settings."""

    folder: Path
    about: str
    loader: str
    """`module:function`, called with the data folder, the settings and `options`."""
    options: dict[str, Any] = Field(default_factory=dict)
    settings: dict[str, Any] = Field(default_factory=dict)
    download: dict[str, str] = Field(default_factory=dict)
    """File names, and the publisher's addresses for them."""
    mirror: dict[str, str] = Field(default_factory=dict)
    """The same, from another place, for when those fail."""
    get: str = ""
    """How to get the data by hand. With neither this nor `download`, it lies beside the file."""

    @classmethod
    def named(cls, name: str) -> "Benchmark":
        known = {path.stem: path for path in sorted(bundled("benchmarks").glob("*.yaml"))}
        path = known.get(name.lower(), Path(name))
        if not path.is_file():
            raise InputError(f"Unknown benchmark '{name}'. Use {', '.join(known)} or a YAML file.")
        try:
            return cls(folder=path.parent, **read_mapping(path))
        except ValidationError as error:
            problem = error.errors()[0]
            raise InputError(f"Fix {path}: {problem['loc'][0]}: {problem['msg']}.") from None

    def load(self, settings: Settings, data: Path | None) -> TaskSource:
        remedy = f"{self.get} Then name the folder with --data DIR.".strip()
        if data is None and self.download:
            data = self._downloaded(remedy)
        elif data is None and self.get:
            raise InputError(f"This benchmark's data has to be fetched by hand. {remedy}")
        data = data or self.folder
        try:
            source: TaskSource = plugins.load(self.loader)(data, settings, **self.options)
        except (OSError, LookupError, ValueError, TypeError) as error:
            raise InputError(
                f"{data} is not in this benchmark's format ({type(error).__name__}: {error}). "
                f"{remedy}"
            ) from None
        if not source.tasks:
            raise InputError(f"There are no tasks for this benchmark in {data}. {remedy}")
        return source

    def _downloaded(self, remedy: str) -> Path:
        try:
            return downloaded(self.download, remedy)
        except InputError:
            if not self.mirror:
                raise
        return downloaded(self.mirror, remedy)
