"""The audit log: every step on disk, from which any state can be replayed."""

import heapq
import json
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from wikiskill.core.errors import InputError
from wikiskill.state.store import merge_patch
from wikiskill.util.bm25 import words
from wikiskill.util.redact import Redactor
from wikiskill.util.text import one_line

Event = dict[str, Any]
"""`start` has the first state, `intent` comes before an action and `result` after it."""

RECALLED = 5
RECALLED_CHARS = 300


class History:
    """An episode's append-only event log in JSON Lines, with secrets redacted."""

    def __init__(self, path: Path, durable: bool = False) -> None:
        self.path = path
        self._durable = durable
        self.redact = Redactor()

    def append(self, event: Event) -> None:
        with self.path.open("a", encoding="utf-8") as file:
            file.write(json.dumps(self.redact.within(event)) + "\n")
            if self._durable:
                file.flush()
                os.fsync(file.fileno())

    def events(self) -> Iterator[Event]:
        if self.path.exists():
            with self.path.open("rb") as file:
                for number, line in enumerate(file, 1):
                    if line.endswith(b"\n"):
                        yield self._event(number, line)

    def drop_torn_line(self) -> None:
        """A kill can leave half an event, which the next one must not be glued to."""
        if self.path.exists():
            with self.path.open("rb+") as file:
                file.truncate(sum(len(line) for line in file if line.endswith(b"\n")))

    def states(self) -> Iterator[dict[str, Any]]:
        """The first state, and the one after each step."""
        state: dict[str, Any] = {}
        patch: dict[str, Any] = {}
        for event in self.events():
            if event["event"] == "intent":
                patch = event["patch"]
            elif event["event"] == "start":
                state = event["state"]
                yield state
            elif event["event"] == "result":
                if event["ok"]:
                    state = merge_patch(state, patch)
                yield state

    def recall(self, query: str) -> str:
        """The past observations that share most words with the query; the later wins a tie."""
        matches = self._matches(set(words(query)))
        best = sorted(heapq.nlargest(RECALLED, matches), key=lambda match: match[1])
        return "\n".join(f"Step {step}: {line}" for _, step, line in best) or "Nothing matches."

    def _matches(self, wanted: set[str]) -> Iterator[tuple[int, int, str]]:
        """For each passage with a wanted word: how many it has, its step and its text."""
        for event in self.events():
            if event.get("recalled"):
                continue
            for passage in _passages(event.get("observation", "")):
                if shared := wanted.intersection(words(passage)):
                    yield len(shared), event["step"], one_line(passage, RECALLED_CHARS)

    def _event(self, number: int, line: bytes) -> Event:
        try:
            event: Event = json.loads(line)
        except ValueError:
            event = {}
        if not isinstance(event, dict) or "event" not in event or "step" not in event:
            raise InputError(
                f"Line {number} of {self.path} is damaged. Cut the file off before it."
            )
        return event


def _passages(observation: str) -> Iterator[str]:
    for line in observation.splitlines():
        for start in range(0, len(line), RECALLED_CHARS - 60):  # They overlap, to split no fact.
            yield line[start : start + RECALLED_CHARS]
