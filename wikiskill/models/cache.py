"""The replies and rollouts that have been paid for already."""

from typing import Any

from wikiskill.models.journal import Journal


class Cache:
    """Finished work by its key. It is async because a Ray worker's cache is on another machine."""

    def __init__(self, journal: Journal | None = None) -> None:
        """Without a journal, nothing is kept."""
        self._journal = journal

    async def recall(self, key: str) -> Any:
        return self._journal.get(key) if self._journal else None

    async def remember(self, key: str, value: Any) -> None:
        if self._journal:
            self._journal.put(key, value)
