"""Which of a repository's files are tests, and undoing what an agent did to them."""

import os
import re
from pathlib import Path, PurePosixPath

from wikiskill.system.checkouts import Template
from wikiskill.system.hidden_files import put_in_place
from wikiskill.system.repositories import git

_RUNNABLE = re.compile(
    r"(?:^|/)(?:test_[^/]*|tests?|[^/]*(?:_tests?|\.test|Tests?))"
    r"\.(?:py|[cm]?[jt]sx?|go|rs|rb|java|kt|cs|php|swift|exs|sh|c|cc|cpp)$"
    r"|[._]spec\.(?:[cm]?[jt]sx?|rb)$"
)
_SUPPORT = re.compile(r"(?:^|/)(?:(?:tests?|specs?|__tests__|testdata)/|conftest\.py$)")
_RUNNER_SETTINGS = re.compile(
    r"conftest\.py|sitecustomize\.py|\.?pytest\.(?:py|ini|toml)|(?:jest|vitest)\.config\.\w+"
    r"|\.mocharc\.\w+|\.rspec"
)


def is_runnable_test(path: str) -> bool:
    return bool(_RUNNABLE.search(path))


def is_test(path: str) -> bool:
    """Their data and helpers too."""
    return is_runnable_test(path) or bool(_SUPPORT.search(path))


def restore_tests(template: Template, work: Path) -> None:
    """The tests and their runner's settings become what they were. New tests stay."""
    tracked = os.fsdecode(git(template.tree, "ls-files", "-z")).split("\0")
    tests = list(filter(is_test, tracked))
    settings = [name for name in tracked if _RUNNER_SETTINGS.fullmatch(PurePosixPath(name).name)]
    relocated = template.built.mentions
    originals = {
        name: file.read_bytes()
        for name in {*tests, *settings}.difference(relocated)
        if (file := template.tree / name).is_file() and not file.is_symlink()
    }
    put_in_place({n: data for n, data in originals.items() if _differs(work, n, data)}, work)
    folders = {PurePosixPath(), *(above for name in tests for above in PurePosixPath(name).parents)}
    for folder in folders:
        for file in (work / folder).glob("*") if _is_inside(work / folder, work) else ():
            is_new = not (template.tree / folder / file.name).exists()
            if is_new and _RUNNER_SETTINGS.fullmatch(file.name) and not file.is_dir():
                file.unlink()


def _differs(work: Path, name: str, content: bytes) -> bool:
    file = work / name
    return not (_is_inside(file, work) and file.is_file() and file.read_bytes() == content)


def _is_inside(path: Path, work: Path) -> bool:
    return path.resolve().is_relative_to(work.resolve())
