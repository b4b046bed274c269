"""Tasks from the commits whose tests fail before them and pass after."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from wikiskill.core.errors import InputError, ReplyError
from wikiskill.core.progress import Progress
from wikiskill.drafting import history, task_file
from wikiskill.drafting.history import Commit
from wikiskill.drafting.rewording import as_request
from wikiskill.drafting.rows import MODEL_WRITTEN, Drafted
from wikiskill.drafting.trial import SkippedError, check_for, verify
from wikiskill.models.model import Model
from wikiskill.system.hidden_files import put_in_place
from wikiskill.system.repositories import full_hash, is_url, local_copy
from wikiskill.tasks.splits import SHARES
from wikiskill.util.hashing import digest
from wikiskill.util.text import one_line


@dataclass(frozen=True)
class FromGit:
    """One run of `draft --from-git`. Each trial's outcome is saved at once, so that it resumes."""

    repo: str
    check: str
    setup: str
    to: Path
    limit: int
    timeout: float
    optimizer: Model | None
    progress: Progress

    @property
    def store(self) -> Path:
        return self.to.with_name(f"{self.to.stem}-hidden")

    async def run(self) -> Drafted:
        rows = task_file.rows_in(self.to)
        if rows and not self.store.is_dir():
            raise InputError(f"{self.to} exists, and was not drafted. Give --to another name.")
        source = local_copy(self.repo, Path.cwd(), self.store / ".clone")
        full_hash(source, "HEAD")
        outcomes = self._outcomes(has_rows=bool(rows))
        present = {str(row.get("id")) for row in rows}
        skipped = {}
        self.progress.stage("Reading the commits, newest first")
        newest_first = history.hashes(source)
        for name in newest_first:
            if len(rows) >= self.limit:
                break
            commit = history.read_commit(source, name)
            # A row that a person deleted stays deleted.
            if commit.id in present or outcomes.get(commit.id) == "":
                continue
            reason = outcomes.get(commit.id) or commit.why_no_task()
            if not reason:
                try:
                    rows.append(await self._row(commit))
                    task_file.save(self.to, _split_by_age(rows, newest_first))
                except SkippedError as error:
                    reason = str(error)
                self._record(commit, reason)
            if reason:
                skipped[commit.id] = reason
            outcome = f"skipped, as {reason}" if reason else f"task {len(rows)}"
            self.progress.note(f"{commit.id} {one_line(commit.message, 50)}: {outcome}")
        return Drafted(file=str(self.to), tasks=len(rows), skipped=skipped)

    async def _row(self, commit: Commit) -> dict[str, Any]:
        command = check_for(commit, self.check)
        await verify(commit, command, self.setup, self.timeout)
        request = commit.message
        if self.optimizer:
            try:
                request = await as_request(commit, self.optimizer)
            except ReplyError as error:
                raise SkippedError("the optimizer wrote no request", one_line(str(error))) from None
        hidden_root = self.store / commit.id
        hidden_root.mkdir(parents=True, exist_ok=True)
        put_in_place({path: commit.content(path) for path in commit.tests}, hidden_root)
        here = self.to.resolve().parent
        return {
            "id": commit.id,
            "input": request,
            "repo": self.repo if is_url(self.repo) else os.path.relpath(commit.source, here),
            "commit": commit.parents[0],
            "setup": self.setup,
            "check": command,
            "hidden": ";".join(commit.tests),
            "hidden_root": f"{self.store.name}/{commit.id}",
            "restore_tests": "yes",
        } | ({"origin": MODEL_WRITTEN} if self.optimizer else {})

    @property
    def _log(self) -> Path:
        """With other commands a skipped commit may do, so each set has its own log."""
        key = digest(self.check, self.setup, self.timeout, bool(self.optimizer))
        return self.store / f".tried-{key[:8]}"

    def _outcomes(self, has_rows: bool) -> dict[str, str]:
        """Why each tried commit was skipped, or nothing if it became a task."""
        lines = self._log.read_text(encoding="utf-8").splitlines() if self._log.exists() else []
        found = dict(line.split("\t", 1) for line in lines if "\t" in line)
        # With no task so far, the user has probably mended something since.
        return found if has_rows else {}

    def _record(self, commit: Commit, reason: str) -> None:
        self.store.mkdir(parents=True, exist_ok=True)
        with self._log.open("a", encoding="utf-8") as log:
            log.write(f"{commit.id}\t{reason}\n")


def _split_by_age(rows: list[dict[str, Any]], newest_first: list[str]) -> list[dict[str, Any]]:
    """The oldest are for training. A later checkout would show held-out tasks and their fixes."""
    present = {str(row.get("id")) for row in rows}
    ids = [name[: history.ID_CHARS] for name in newest_first if name[: history.ID_CHARS] in present]
    test = max(round(len(ids) * SHARES["test"]), 1)
    validation = max(round(len(ids) * SHARES["validation"]), 1)
    splits = dict.fromkeys(ids, "train") | dict.fromkeys(ids[: test + validation], "validation")
    splits |= dict.fromkeys(ids[:test], "test")
    return [row | {"split": splits.get(str(row.get("id")), row.get("split", ""))} for row in rows]
