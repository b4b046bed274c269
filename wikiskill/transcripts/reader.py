"""Other tools' transcripts as traces."""

import contextlib
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from wikiskill.core.errors import InputError
from wikiskill.core.trace import Step, Trace
from wikiskill.tasks.documents import json_values
from wikiskill.transcripts import ratings
from wikiskill.transcripts.conversation import Conversation
from wikiskill.transcripts.format import Format
from wikiskill.transcripts.registry import format_of
from wikiskill.util.encoding import decode
from wikiskill.util.hashing import digest
from wikiskill.util.redact import Redactor
from wikiskill.util.text import clip, one_line, plural

MAX_FILE_BYTES = 200_000_000
STEP_CHARS = 8000


@dataclass
class Logs:
    """What some transcript files hold, with secrets redacted."""

    traces: dict[str, Trace] = field(default_factory=dict)
    corrections: dict[str, str] = field(default_factory=dict)
    """By trace: what a person said that the reply should have been."""
    skipped: list[tuple[str, str]] = field(default_factory=list)
    """Each file that could not be used, and why."""
    notes: list[str] = field(default_factory=list)

    @property
    def problems(self) -> list[str]:
        return [f"{file}: {reason}." for file, reason in self.skipped]


def read_logs(paths: Sequence[Path], scales: Sequence[str] = ()) -> Logs:
    """Of files, and of the folders that hold them. At least one has to be usable."""
    files = []
    for path in paths:
        if not path.exists():
            raise InputError(f"There is no {path}. Check the path.")
        inside = (f for f in sorted(path.rglob("*.json*")) if f.is_file() and not f.is_symlink())
        files += list(inside) if path.is_dir() else [path]
    logs = _read(files, dict(map(ratings.named_scale, scales)))
    if not logs.traces:
        raise InputError(" ".join(["No transcript was found.", *logs.problems[:5]]))
    return logs


def read_transcripts(path: Path) -> list[Trace]:
    """Raises ValueError with the reason if the file cannot be used."""
    logs = _read([path], {})
    if logs.skipped:
        raise ValueError(logs.skipped[0][1])
    return list(logs.traces.values())


def _read(files: Sequence[Path], scales: Mapping[str, ratings.Scale]) -> Logs:
    logs = Logs()
    found: list[Conversation] = []
    joined: dict[Format, dict[Path, list[Any]]] = defaultdict(dict)
    for file in files:
        with _skipping(str(file), logs):
            values = _values(file)
            lists = [value if isinstance(value, list) else [value] for value in values]
            records = [record for listed in lists for record in listed]
            kind = format_of(records)
            if kind.joins_files:
                list(kind.read(records))  # So that one broken file does not spoil the others.
                joined[kind][file] = records
            elif kind.is_one_list and all(isinstance(value, list) for value in values):
                found += _usable(kind, lists, logs)
            else:
                found += _usable(kind, [records], logs)
    for kind, by_file in joined.items():
        with _skipping(", ".join(map(str, list(by_file)[:3])), logs):
            found += _usable(kind, [[r for records in by_file.values() for r in records]], logs)
    _add_traces(found, logs, scales)
    return logs


@contextlib.contextmanager
def _skipping(name: str, logs: Logs) -> Iterator[None]:
    try:
        yield
    except (ValueError, OSError) as error:
        logs.skipped.append((name, str(error)))
    except (LookupError, TypeError, AttributeError, RecursionError) as error:
        reason = f"a record is not as its format says ({type(error).__name__}: {error})"
        logs.skipped.append((name, reason))


def _values(path: Path) -> list[Any]:
    if path.stat().st_size > MAX_FILE_BYTES:
        raise ValueError("it is over 200 MB")
    text = decode(path.read_bytes())
    if not text.strip():
        raise ValueError("it is empty")
    try:
        values = json_values(text)
    except ValueError:
        if path.suffix != ".jsonl" or text.endswith("\n") or "\n" not in text:
            raise
        values = json_values(text.rpartition("\n")[0])  # A live session's last line may be torn.
    return [value for _, value in values]


def _usable(kind: Format, lists: list[list[Any]], logs: Logs) -> list[Conversation]:
    found = [seen for records in lists for seen in kind.read(records)]
    usable = [seen for seen in found if seen.task and (seen.steps or seen.failure)]
    unmatched = sum(bool(seen.ratings) and not seen.task for seen in found)
    if roles := sorted({role for seen in found for role in seen.unknown_roles}):
        problem = f"messages with the role {one_line(', '.join(roles), 80)}"
        if not usable:
            raise ValueError(f"it has {problem}. Rename that to user or assistant")
        logs.notes.append(f"Left out {problem}, which is neither user nor assistant.")
    if not usable and unmatched and not kind.if_empty:
        raise ValueError("it has ratings but no conversation. Name the file of runs along with it")
    if not usable:
        raise ValueError(f"it has no task with a reply{kind.if_empty}")
    if len(usable) < len(found):
        logs.notes.append(
            f"Left out {plural(len(found) - len(usable), 'record')} of {kind.name} with no task or "
            "no reply, such as ratings whose runs were not given."
        )
    return usable


def _add_traces(
    found: Sequence[Conversation], logs: Logs, stated: Mapping[str, ratings.Scale]
) -> None:
    redact = Redactor().thorough
    every = [rating for seen in found for rating in seen.ratings]
    scales = {**ratings.scales_of(every), **stated}
    logs.notes += ratings.scale_notes(scales) + ratings.unread_notes(every, scales)
    said: dict[str, list[ratings.Rating]] = defaultdict(list)
    for seen in found:
        steps = [Step(kind=s.kind, text=clip(redact(s.text), STEP_CHARS)) for s in seen.steps]
        name = f"imported-{digest(seen.task, [step.text for step in steps])[:10]}"
        # Conversations that went word for word alike are one trace, with all that was said of it.
        said[name] += seen.ratings
        worse = [logs.traces[name].score] if name in logs.traces else []
        scores = [ratings.score_of(seen.ratings, scales), *worse]
        seen.score = min((score for score in scores if score is not None), default=None)
        logs.traces[name] = Trace(
            id=name,
            task=name,
            input=redact(seen.task),
            expected="",
            answer=redact(seen.answer or ""),
            score=seen.score,
            failure=redact(seen.failure),
            steps=steps,
        )
    for name, given in said.items():
        feedback = clip(redact(ratings.feedback_of(given)), STEP_CHARS)
        logs.traces[name] = logs.traces[name].model_copy(update={"feedback": feedback})
        if corrections := [rating.correction for rating in given if rating.correction]:
            logs.corrections[name] = redact(corrections[-1])
