"""What a Dockerfile that only copies files would lay out. Any other needs its image built."""

import posixpath
import re
import shlex
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

_PLAIN_BASE = re.compile(r"(?:[\w.]+/library/)?(?:ubuntu|debian|python|alpine)(?::\S+)?")
SYSTEM_FOLDERS = {
    "bin",
    "dev",
    "etc",
    "lib",
    "lib64",
    "proc",
    "run",
    "sbin",
    "sys",
    "tmp",
    "usr",
    "var",
}


@dataclass
class Layout:
    """Files and folders by their absolute paths."""

    workdir: str = ""
    files: dict[str, Path] = field(default_factory=dict)
    folders: list[str] = field(default_factory=list)
    variables: dict[str, str] = field(default_factory=dict)
    needs_image: bool = False

    @property
    def can_be_mounted(self) -> bool:
        """Under bubblewrap the system's folders are this machine's, and cannot be written to."""
        tops = {path.split("/")[1] for path in [self.workdir, *self.files, *self.folders]}
        return not self.needs_image and not tops & {"", *SYSTEM_FOLDERS}

    def absolute(self, path: str) -> str:
        return "/" + posixpath.normpath(posixpath.join(self.workdir or "/", path)).lstrip("/")


def read_dockerfile(text: str, context: Mapping[str, Path]) -> Layout:
    layout = Layout(needs_image=".dockerignore" in context)
    lines = re.sub(r"\\[ \t]*\n", " ", re.sub(r"(?m)^[ \t]*#.*\n?", "", text)).splitlines()
    for line in filter(str.strip, lines):
        try:
            instruction, *words = shlex.split(line)
        except ValueError:
            instruction, words = "", []
        is_plain = not re.search(r"[$*?\[&|;<>`]| --", line)
        match instruction.upper(), words:
            case "WORKDIR", [path] if "$" not in path:
                layout.workdir = layout.absolute(path)
                layout.folders.append(layout.workdir)
            case "FROM", [base] if _PLAIN_BASE.fullmatch(base):
                pass
            case "CMD" | "LABEL", _:
                pass
            case "ENV", _ if is_plain and all("=" in word for word in words):
                layout.variables |= dict(word.split("=", 1) for word in words)
            case "RUN", ["mkdir", *paths] if is_plain:
                layout.folders += [layout.absolute(path) for path in paths if path != "-p"]
            case "COPY", [*sources, target] if is_plain:
                for source in sources:
                    _copy(posixpath.normpath(source), target, context, layout)
            case _:
                layout.needs_image = True
    return layout


def _copy(source: str, target: str, context: Mapping[str, Path], layout: Layout) -> None:
    place = layout.absolute(target)
    if source in context:
        is_folder = target.endswith(("/", ".")) or place in layout.folders
        name = posixpath.join(place, posixpath.basename(source)) if is_folder else place
        layout.files[name] = context[source]
        return
    inside = [name for name in context if PurePosixPath(name).is_relative_to(source)]
    if not inside and source.partition("/")[0] != "skills":
        layout.needs_image = True  # Its build will say what is missing.
    for name in inside:
        layout.files[posixpath.join(place, posixpath.relpath(name, source))] = context[name]
