"""What the agent left in its folder, as checks see it."""

import hashlib
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

from wikiskill.core.checks import Check, Repository
from wikiskill.graders.own.finding import Finding
from wikiskill.graders.stated import final_answer
from wikiskill.system.context import Context
from wikiskill.util.encoding import decode
from wikiskill.util.text import clip

MAX_FILE_BYTES = 8_000_000
SHOWN_FILES, SHOWN_CHARS = 10, 6000


def text_under_check(check: Check, context: Context, is_tagged: bool) -> str | None:
    if check.whole_trace:
        return "\n".join([*(step.text for step in context.attempt.steps), context.attempt.answer])
    if not check.file:
        reply = context.attempt.answer
        return (
            final_answer(reply)
            if is_tagged or check.kind in ("answer", "choices")
            else reply.strip()
        )
    path = context.folder / check.file
    return _text(path) if _is_own_file(path, context.folder) else None


def file_exists(check: Check, context: Context) -> Finding:
    found = [
        path for path in context.folder.glob(check.values[0]) if _is_own_file(path, context.folder)
    ]
    return Finding(f"A file {check.values[0]}", "exist", bool(found))


def with_written_files(reply: str, context: Context) -> str:
    """A judge has to see the work too, not only what the agent says of it."""
    if Repository.of(context.task):
        parts = [f"Its diff:\n{s.text}" for s in context.attempt.steps if s.kind == "diff"]
    else:
        written = sorted(_written(context))[:SHOWN_FILES]
        parts = [f"It wrote the file {name}:\n{_text(context.folder / name)}" for name in written]
    return "\n\n".join([reply, *(clip(part, SHOWN_CHARS) for part in parts)])


def _written(context: Context) -> Iterator[str]:
    for path in context.folder.rglob("*"):
        name = path.relative_to(context.folder)
        is_ours = name.parts[0] == "skills" or name.parts[0].startswith(".")
        if is_ours or not _is_own_file(path, context.folder):
            continue
        with path.open("rb") as file:
            content = hashlib.file_digest(file, "sha256").hexdigest()
        # A given file is stored under the start of its digest.
        given = PurePosixPath(context.task.files.get(name.as_posix(), "none")).name
        if not given.startswith(content[:16]):
            yield name.as_posix()


def _is_own_file(path: Path, folder: Path) -> bool:
    """A link could show a judge, or the optimizer, any file of the user's."""
    return path.is_file() and path.resolve().is_relative_to(folder)


def _text(path: Path) -> str:
    with path.open("rb") as file:
        data = file.read(MAX_FILE_BYTES)
    return f"(binary, {path.stat().st_size:,} bytes)" if b"\0" in data else decode(data, "utf-8")
