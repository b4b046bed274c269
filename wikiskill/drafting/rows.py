"""Rows with an answer or assertions, added to a task file that a person may have edited."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from wikiskill.core.errors import InputError
from wikiskill.core.record import Record
from wikiskill.drafting import task_file
from wikiskill.tasks.table import cell_text
from wikiskill.util.text import fold, one_line, plural

MODEL_WRITTEN, FROM_A_LOG = "model-written", "from a log"


class Drafted(Record):
    """What `draft` returns."""

    file: str
    tasks: int
    skipped: dict[str, str]
    """Each commit or conversation that made no task, and why."""
    source: str = "commit"

    def lines(self) -> list[str]:
        reasons = Counter(reason.partition(":")[0] for reason in self.skipped.values())
        lines = [f"{plural(self.tasks, 'task')} in {self.file}."] if self.tasks else []
        for reason, count in reasons.most_common():
            lines.append(f"Skipped {plural(count, self.source)}, as {reason}.")
        return lines


@dataclass
class Rows:
    """The file, and the ids that were ever drafted for it: a deleted row stays deleted."""

    path: Path

    def __post_init__(self) -> None:
        self.rows = task_file.rows_in(self.path)
        if self.rows and not any("assertions" in row for row in self.rows):
            raise InputError(f"{self.path} exists, and was not drafted. Give --to another name.")
        self._log = self.path.with_name(f"{self.path.name}.drafted")
        logged = self._log.read_text().split() if self.rows and self._log.exists() else []
        self.done = dict.fromkeys([*logged, *(cell_text(row.get("id")) for row in self.rows)])
        self._inputs = {fold(cell_text(row.get("input"))): row for row in self.rows}

    def has(self, text: str) -> bool:
        return fold(text) in self._inputs

    def row_for(self, text: str) -> dict[str, Any] | None:
        return self._inputs.get(fold(text))

    def add(
        self, name: str, text: str, answer: str, assertions: Sequence[str], origin: str
    ) -> None:
        lines = "\n".join(one_line(assertion, 4000) for assertion in assertions)
        row = {"id": name, "input": text, "answer": answer, "assertions": lines, "origin": origin}
        self.rows.append(row)
        self._inputs[fold(text)] = row
        self.done[name] = None

    def save(self) -> None:
        if self.rows:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            task_file.save(self.path, self.rows)
            self._log.write_text("".join(f"{name}\n" for name in self.done))
