"""Prompt templates. A file of the same name in a workspace's `prompts/` replaces ours."""

from pathlib import Path
from typing import Any

from jinja2 import FileSystemLoader, StrictUndefined, TemplateError
from jinja2.sandbox import SandboxedEnvironment

from wikiskill.core.errors import InputError
from wikiskill.util.hashing import digest


def bundled(folder: str) -> Path:
    """`prompts` or `benchmarks`: inside an installed package, or beside a checkout's."""
    package = Path(__file__).parent.parent
    installed = package / "_data" / folder
    return installed if installed.is_dir() else package.parent / folder


class Prompts:
    """Renders the Jinja prompt templates, preferring those in the `overrides` folder."""

    def __init__(self, overrides: Path | None = None) -> None:
        self._folders = [bundled("prompts")]
        if overrides:
            self._folders.insert(0, overrides)
        self._jinja = SandboxedEnvironment(
            loader=FileSystemLoader(self._folders, encoding="utf-8-sig"),
            undefined=StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
            auto_reload=False,
        )

    def render(self, template: str, /, **values: Any) -> str:
        try:
            return self._jinja.get_template(f"{template}.j2").render(values).strip()
        except TemplateError as error:
            raise InputError(
                f"The prompt {template}.j2 does not render: {error}. "
                "Fix or delete your copy in the workspace's prompts/ folder."
            ) from error

    def is_overridden(self, template: str) -> bool:
        return any((folder / f"{template}.j2").is_file() for folder in self._folders[:-1])

    def fingerprint(self, pattern: str) -> str:
        paths = [path for root in self._folders for path in sorted(root.glob(pattern))]
        return digest([path.read_bytes().hex() for path in paths])
