"""What every eval format is read into. Readers raise ValueError for a file that is broken."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from wikiskill.core.checks import Check, Checks
from wikiskill.core.task import Task
from wikiskill.tasks.formats.chat import Chat
from wikiskill.tasks.reader import TaskSource, split_named
from wikiskill.tasks.row_files import safe_name
from wikiskill.tasks.table import cell_text
from wikiskill.util.hashing import digest
from wikiskill.util.text import plural

Contents = dict[str, Path | bytes]


@dataclass
class Case:
    """One test of an eval file."""

    place: str
    """Where it is, such as "row 12", for messages."""
    id: str = ""
    chat: Chat = field(default_factory=Chat)
    checks: list[Check] = field(default_factory=list)
    threshold: float | None = None
    answers: list[str] = field(default_factory=list)
    """Right answers, any one of which will do, if there are texts that could be pasted."""
    files: Contents = field(default_factory=dict)
    hidden: Contents = field(default_factory=dict)
    data: dict[str, Any] = field(default_factory=dict)
    split: str = ""
    group: str = ""
    category: str = ""
    origin: str = ""
    """Where it came from, if no person wrote it."""
    ignored: list[str] = field(default_factory=list)
    """What cannot be honoured, where the rest of the case still means something."""
    obstacles: list[str] = field(default_factory=list)
    """What cannot be honoured, where the case would be another one without it."""
    remarks: list[str] = field(default_factory=list)
    is_graded_otherwise: bool = False
    """By its answer or by the user's grader, so that it needs no checks."""

    @classmethod
    def of_row(cls, row: Mapping[str, Any], place: str) -> "Case":
        return cls(
            place,
            id=cell_text(row.get("id")),
            split=cell_text(row.get("split")),
            group=cell_text(row.get("split_group")),
            origin=cell_text(row.get("origin")),
        )

    def why_unusable(self) -> list[str]:
        if self.obstacles or self.chat.obstacles:
            return [*self.obstacles, *self.chat.obstacles]
        if not self.chat.text:
            return ["no input"]
        if not self.is_graded_otherwise and not any(check.weight for check in self.checks):
            return self.ignored or ["nothing to check"]
        return []


def as_source(kind: str, cases: Iterable[Case]) -> TaskSource:
    source = TaskSource(notes=[f"Read as {kind}."])
    left_out: dict[str, list[str]] = defaultdict(list)
    ignored: dict[str, list[str]] = defaultdict(list)
    for case in cases:
        if reasons := case.why_unusable():
            left_out[" and ".join(dict.fromkeys(reasons))].append(case.place)
            continue
        for what in dict.fromkeys(case.ignored):
            ignored[what].append(case.place)
        source.notes += [remark for remark in case.remarks if remark not in source.notes]
        source.add(_task(case, source), split_named(case.split, case.place))
    if not source.tasks:
        why = "; ".join(f"{reason} ({_some(places)})" for reason, places in left_out.items())
        raise ValueError(
            f"it reads as {kind}, but no case can be used: {why or 'it lists none'}. "
            "docs/eval-files.md says what can be"
        )
    for reason, places in left_out.items():
        count = plural(len(places), "case")
        source.warnings.append(f"Warning: left out {count} with {reason}: {_some(places)}.")
    for what, places in ignored.items():
        source.warnings.append(
            f"Warning: {what} cannot be honoured, so {plural(len(places), 'task')} will be run "
            f"and scored without it: {_some(places)}."
        )
    return source


def _some(places: list[str]) -> str:
    more = f" and {len(places) - 8:,} more" if len(places) > 8 else ""
    return ", ".join(places[:8]) + more


def _task(case: Case, source: TaskSource) -> Task:
    def stored(contents: Contents) -> dict[str, str]:
        return {safe_name(name, case.place): source.attach(file) for name, file in contents.items()}

    files, hidden = stored(case.files), stored(case.hidden)
    data = Checks(checks=case.checks, threshold=case.threshold).as_data()
    data |= case.chat.as_data() | case.data
    if case.origin:
        data["origin"] = case.origin
    if len(case.answers) > 1:
        data["answers"] = case.answers
    return Task(
        id=case.id or f"t-{digest(case.chat.text, files)[:8]}",
        input=case.chat.text,
        answer=case.answers[0] if case.answers else "",
        files=files,
        hidden=hidden,
        data=data,
        group=case.group,
        category=case.category,
    )


def listed(value: Any) -> list[Any]:
    """A field that holds one item or a list of them."""
    if value is None or value == "":
        return []
    return value if isinstance(value, list) else [value]


def texts(value: Any) -> list[str]:
    return [text for text in map(cell_text, listed(value)) if text]


def mapping(value: Any, what: str) -> dict[str, Any]:
    if value and not isinstance(value, dict):
        raise ValueError(f"{what} is not a set of named fields. Write it as `name: value`")
    return value or {}


def number(value: Any, what: str) -> float | None:
    if not cell_text(value):
        return None
    try:
        found = float(cell_text(value))
    except ValueError:
        found = -1
    if not 0 <= found < 1e9:
        raise ValueError(f"{what} is '{cell_text(value)[:40]}'. Give a number such as 0.5 or 2")
    return found
