"""The files that a user's command depends on: those that it names, and the scripts they load."""

import re
import shutil
from collections.abc import Iterator
from pathlib import Path

from wikiskill.system.commands import words_of

MAX_FILE_BYTES, MAX_FILES = 20_000_000, 200
_SCRIPT_SUFFIX = re.compile(
    r"\.(?:py|(?:ba)?sh|awk|sed|jq|[mc]?js|ts|rb|p[lm]|php|lua|r|sql)", re.I
)
_IMPORT = re.compile(r"(?m)(?:^|;)[ \t]*(?:from +([\w.]+) +)?import +(\([^)]*\)|[\w., ]+)")


def command_files(command: str) -> list[Path]:
    """Paths in a saved command are absolute. A file that it redirects output to is no input."""
    outputs = {Path(word) for word in re.findall(r">\s*['\"]?([^\s'\";]+)", command)}
    words = [word.rstrip(";").rpartition("=")[2] for word in words_of(command)]
    words += re.findall(r"(?<![\w.])/[^\s'\";|&)]+", command)  # As in sh -c 'sh /my/script'.
    named = [Path(word) for word in words if word.startswith("/") and len(word) < 255]
    found = [path for path in dict.fromkeys(named) if path not in outputs and _is_readable(path)]
    for path in found:  # It grows as scripts lead to others.
        if len(found) < MAX_FILES and is_script(path):
            found += [loaded for loaded in _loaded_by(path) if loaded not in found]
    return found


def is_script(path: Path) -> bool:
    return bool(_SCRIPT_SUFFIX.fullmatch(path.suffix)) or shutil.which(path) is not None


def imported_files(source: str, folder: Path) -> list[Path]:
    """The modules beside a Python file that its import statements name."""
    files = []
    for package, names in _IMPORT.findall(source):
        for name in ["", *re.findall(r"[\w.]+", names)]:
            parts = [part for part in f"{package}.{name}".split(".") if part]
            for depth in range(1, len(parts) + 1):
                module = folder.joinpath(*parts[:depth])
                files += [module.with_suffix(".py"), module / "__init__.py"]
    return [path for path in dict.fromkeys(files) if _is_readable(path)]


def _loaded_by(script: Path) -> list[Path]:
    data = script.read_bytes()
    if b"\0" in data:
        return []
    source = data.decode(errors="replace")
    imported = imported_files(source, script.parent)
    # A module in a package names its neighbours from the folder above the package.
    if (script.parent / "__init__.py").exists():
        imported += imported_files(source, script.parent.parent)
    return list(dict.fromkeys([*imported, *_mentioned_scripts(source, script.parent)]))


def _mentioned_scripts(source: str, folder: Path) -> Iterator[Path]:
    """As in `. "$(dirname "$0")/lib.sh"` or `require("./lib")`."""
    for word in dict.fromkeys(re.findall(r"[\w./-]*[./][\w./-]+", source)):
        for name in (word, word.lstrip("/"), f"{word}.js"):
            path = folder / name
            if len(word) < 200 and _SCRIPT_SUFFIX.fullmatch(path.suffix) and _is_readable(path):
                yield path.resolve()


def _is_readable(path: Path) -> bool:
    return path.is_file() and path.stat().st_size < MAX_FILE_BYTES
