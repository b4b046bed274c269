"""The files that a skill bundles: which of a folder's belong to it, and how they are written."""

import stat
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from wikiskill.core.errors import InputError

EVALS = "evals"
MAX_LINKED_FILES = 20_000


class Executable(bytes):
    """The content of a file that has the run bit, but no #! line to show it."""


def read_file(path: Path) -> bytes:
    data = path.read_bytes()
    if path.stat().st_mode & stat.S_IXUSR and not data.startswith(b"#!"):
        return Executable(data)
    return data


def is_program(data: bytes) -> bool:
    return isinstance(data, Executable) or data.startswith(b"#!")


def executables(contents: Mapping[str, bytes]) -> list[str]:
    return sorted(path for path, data in contents.items() if isinstance(data, Executable))


def write_files(folder: Path, contents: Mapping[str, bytes]) -> None:
    for name, data in contents.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data)
        if is_program(data):
            path.chmod(0o755)


def is_in_evals(name: str) -> bool:
    """Whether a file's path within a skill is under the folder of the skill's own tests."""
    parts = PurePosixPath(name).parts
    return len(parts) > 1 and parts[0].casefold() == EVALS


def evals_folders(folder: Path) -> list[Path]:
    """Where a skill's evals/ really is, so that no link leads into it."""
    named = [path for path in folder.glob("*/") if path.name.casefold() == EVALS]
    targets = [path.resolve() for path in named if path.is_dir()]
    return [target for target in targets if not folder.resolve().is_relative_to(target)]


@dataclass
class Listing:
    """A skill's folder, sorted into what belongs to the skill and what does not."""

    files: dict[str, Path] = field(default_factory=dict)
    hidden: list[str] = field(default_factory=list)
    evals: list[str] = field(default_factory=list)
    bad_links: dict[str, str] = field(default_factory=dict)
    """Each link that cannot be copied, and why."""


def list_folder(folder: Path) -> Listing:
    """By relative path. A link to something inside the folder counts as a copy of it."""
    folder = folder.resolve()
    evals = evals_folders(folder)
    listing = Listing()
    linked = 0

    def visit(parent: Path, ancestors: list[Path]) -> None:
        nonlocal linked
        children = sorted(parent.iterdir())
        if parent != ancestors[-1]:
            linked += len(children)
        if linked > MAX_LINKED_FILES:
            raise InputError(f"The links in {folder} lead to too many files. Remove some links.")
        for path in children:
            name = path.relative_to(folder).as_posix()
            if path.name.startswith(".") or path.name == "__pycache__":
                listing.hidden.append(name)
            elif not path.exists():
                listing.bad_links[name] = "is broken"
            elif any(path.resolve().is_relative_to(tests) for tests in evals):
                listing.evals.append(name)
            elif not path.resolve().is_relative_to(folder):
                listing.bad_links[name] = "leads out of the skill's folder"
            elif path.resolve() in ancestors:
                listing.bad_links[name] = "leads back to a folder that holds it"
            elif path.is_dir():
                visit(path, [*ancestors, path.resolve()])
            elif path.is_file():
                listing.files[name] = path

    visit(folder, [folder])
    return listing
