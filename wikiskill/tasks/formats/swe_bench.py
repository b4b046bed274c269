"""SWE-bench's rows. The agent gets neither `patch`, `test_patch` nor `hints_text`."""

import re
import shlex
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from wikiskill.core.checks import Check, Container, Repository
from wikiskill.system.repositories import is_url
from wikiskill.tasks.formats.case import Case, texts
from wikiskill.tasks.formats.chat import Chat
from wikiskill.tasks.formats.commits import Commits
from wikiskill.tasks.row_files import safe_name
from wikiskill.tasks.table import Table, cell_text, structured

TEST_PATCH = ".hidden-tests.patch"
_HAVE_IMAGES = (
    "astropy/astropy matplotlib/matplotlib mwaskom/seaborn pallets/flask psf/requests "
    "pydata/xarray pylint-dev/pylint pytest-dev/pytest scikit-learn/scikit-learn sphinx-doc/sphinx"
)
_IMAGES_PYTHON = "/opt/miniconda3/envs/testbed/bin"


def fits(table: Table) -> bool:
    return {"problem_statement", "base_commit"} <= {*table.columns}


def cases(table: Table, folders: Sequence[Path], root: Path) -> Iterator[Case]:
    """A clone in one of the `folders` is preferred to an image, and that to GitHub."""
    commits = Commits(root)
    for row, place in table.placed_rows():
        repo, commit = cell_text(row.get("repo")), cell_text(row.get("base_commit"))
        case = Case(place, id=cell_text(row.get("instance_id")), split=cell_text(row.get("split")))
        case.chat = Chat.of(cell_text(row.get("problem_statement")))
        clone = repo if is_url(repo) else _clone(repo, folders)
        if not clone and (image := _image(row, repo)):
            place_of_work = Container(image=image, workdir="/testbed", first_on_path=_IMAGES_PYTHON)
            case.data = place_of_work.as_data()
        else:
            setup = cell_text(row.get("setup"))
            source = clone or f"https://github.com/{repo}.git"
            source, commit = commits.find(source, commit, folders[0], place)
            case.data = Repository(repo=source, commit=commit, setup=setup).as_data()
        _add_tests(row, commit, case)
        yield case


def _clone(repo: str, folders: Sequence[Path]) -> str:
    for folder in folders:
        for name in (repo, repo.replace("/", "__"), repo.rpartition("/")[2]):
            if (folder / name / ".git").exists():
                return str(folder / name)
    is_given = len(folders) > 1 and (folders[0] / ".git").exists()
    return str(folders[0]) if is_given else ""


def _image(row: Mapping[str, Any], repo: str) -> str:
    named = cell_text(row.get("image") or row.get("docker_image") or row.get("image_name"))
    if named or repo not in _HAVE_IMAGES.split():
        return named
    name = cell_text(row.get("instance_id")).lower().replace("__", "_1776_")
    return f"swebench/sweb.eval.x86_64.{name}:latest"


def _add_tests(row: Mapping[str, Any], commit: str, case: Case) -> None:
    failing, passing = (texts(structured(row.get(n))) for n in ("fail_to_pass", "pass_to_pass"))
    if not failing:
        return
    if not all("::" in name for name in failing):
        case.obstacles.append("tests that pytest does not run")
        return
    files = {name.partition("::")[0] for name in failing + passing if "::" in name}
    # Whatever the agent did to the tests is undone first. A file may also be new, or generated.
    undo = shlex.join(["git", "checkout", "--quiet", commit, "--"])
    steps = [f'for f in {shlex.join(sorted(files))}; do {undo} "$f" 2>/dev/null || true; done']
    if patch := str(row.get("test_patch") or ""):
        case.hidden[TEST_PATCH] = (patch.rstrip("\n") + "\n").encode(errors="replace")
        before, after = (_paths(patch, mark, case.place) for mark in ("--- a/", "+++ b/"))
        steps.append(shlex.join(["rm", "-rf", "--", *before, *after]))
        if before:
            steps.append(f"{undo} {shlex.join(before)}")
        steps.append(f"git apply {TEST_PATCH}")
    run = ["-m", "pytest", "-rA", "-v", *sorted(f"./{file}" for file in files)]
    steps.append(f'"$(command -v python || command -v python3)" {shlex.join(run)}')
    values = [" && ".join(steps), *failing, *passing]
    case.checks = [Check(kind="tests", values=values, at_least=len(failing))]


def _paths(patch: str, mark: str, place: str) -> list[str]:
    return [
        safe_name(name, place) for name in re.findall(rf"(?m)^{re.escape(mark)}([^\t\n]+)", patch)
    ]
