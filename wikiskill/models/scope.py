"""Names for pieces of work, so that a resumed run finds the replies of each again."""

import contextlib
from collections import Counter
from collections.abc import Iterator
from contextvars import ContextVar
from typing import Any

from wikiskill.util.hashing import digest

_scope: ContextVar[tuple[str, Counter[str]] | None] = ContextVar("scope", default=None)


@contextlib.contextmanager
def scope(*name: object) -> Iterator[None]:
    """Name a piece of work. Doing it again replays its calls; other work does not share them."""
    token = _scope.set(("/".join(map(str, name)), Counter()))
    try:
        yield
    finally:
        _scope.reset(token)


def scope_within(part: object) -> contextlib.AbstractContextManager[None]:
    return scope((_scope.get() or ("",))[0], part)


def call_key(*content: Any) -> str:
    """The same request twice in one scope gets two keys, so that a retry is a real retry."""
    name, seen = _scope.get() or ("", Counter[str]())
    key = digest(name, content)
    seen[key] += 1
    return f"{key}{seen[key]}"
