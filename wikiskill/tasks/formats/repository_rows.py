"""Our own columns for a task in a repository: repo, commit, setup, check and hidden."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from wikiskill.core.checks import Check, Repository
from wikiskill.core.errors import InputError
from wikiskill.core.settings import Settings
from wikiskill.tasks import columns, names, row_files
from wikiskill.tasks.formats.case import Case, Contents
from wikiskill.tasks.formats.chat import Chat
from wikiskill.tasks.formats.commits import Commits
from wikiskill.tasks.table import Table, cell_text

COLUMNS = ("repo", "commit", "setup", "check", "hidden", "hidden_root", "restore_tests", "origin")


def fits(table: Table, folder: Path, settings: Settings) -> bool:
    """A table of answers may have a `repo` or a `check` column that means something else."""
    present = {*table.columns}
    has_answers = settings.answer or names.candidates("answer", table.columns)
    if {"repo", "commit"} <= present:
        repo = cell_text(table.rows[0].get("repo"))
        is_at_hand = bool(repo) and len(repo) < 250 and (folder / repo / ".git").exists()
        has_more = bool(present & {"check", "setup", "hidden"})
        return has_more or is_at_hand or not (has_answers or settings.grader)
    if "check" not in present:
        return False
    is_ungraded = not has_answers and settings.grader in (None, "checks")
    return is_ungraded or bool(present & {"repo", "hidden"})


def cases(table: Table, folder: Path, settings: Settings, root: Path) -> Iterator[Case]:
    others = [column for column in table.columns if column not in COLUMNS]
    inputs, answer = columns.input_and_answer(others, settings, needs_answers=False)
    roles = {role: names.candidates(role, others)[:1] for role in ("id", "group", "files")}
    commits = Commits(root)
    for row, place in table.placed_rows():
        cells = {role: row.get(found[0]) for role, found in roles.items() if found}
        case = Case.of_row({**row, **cells, "split_group": cells.get("group")}, place)
        case.chat = Chat.of(columns.input_text(row, inputs))
        case.files = dict(row_files.attachments(cells.get("files"), folder, place))
        case.hidden = _hidden(row, folder, place)
        if command := cell_text(row.get("check")):
            case.checks = [Check(kind="command", values=[command])]
        case.is_graded_otherwise = "check" not in table.columns
        if answer and cell_text(row.get(answer)):
            case.answers = [cell_text(row[answer])]
        repo, commit, setup = (cell_text(row.get(name)) for name in ("repo", "commit", "setup"))
        if repo and case.chat.text:
            if not commit:
                raise InputError(
                    f"{place} has no commit. Give a hash, a tag or a branch of {repo}."
                )
            found, commit = commits.find(repo, commit, folder, place)
            start = Repository(
                repo=found, commit=commit, setup=setup, restores_tests=_restores(row, place)
            )
            case.data = start.as_data()
        elif (commit or setup) and case.chat.text:
            raise InputError(f"{place} has a commit or a setup, but no repo. Fill that in.")
        yield case


def _restores(row: Mapping[str, Any], place: str) -> bool:
    cell = cell_text(row.get("restore_tests")).lower()
    if cell not in ("", "yes", "true", "1", "no", "false", "0"):
        raise InputError(f"restore_tests in {place} is '{cell[:40]}'. Write yes or no.")
    return cell in ("yes", "true", "1")


def _hidden(row: Mapping[str, Any], folder: Path, place: str) -> Contents:
    """Tasks that need different versions of one file each name a `hidden_root` of their own."""
    base = (folder / cell_text(row.get("hidden_root")).replace("\\", "/")).resolve()
    if not base.is_relative_to(folder.resolve()):
        raise InputError(f"The hidden_root in {place} is not in {folder}. Move it there.")
    found = row_files.attachments(row.get("hidden"), base, place)
    return {file.relative_to(base).as_posix(): file for _, file in found}
