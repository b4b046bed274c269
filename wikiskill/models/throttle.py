"""How many requests one server gets at a time."""

import asyncio
import time
from collections import deque


class Throttle:
    """One request until the first success, so that a wrong key costs one request. After that,
    halved by a rate limit and widened again by successes."""

    def __init__(self, most: int) -> None:
        self._most = most
        self._proven = False
        self._active = 0
        self._narrowed_at = 0.0
        self._waiting: deque[asyncio.Future[None]] = deque()
        self.width = 1.0

    async def __aenter__(self) -> float:
        while self._active >= int(self.width):
            self._waiting.append(turn := asyncio.get_running_loop().create_future())
            await turn
        self._active += 1
        return time.monotonic()

    async def __aexit__(self, *_: object) -> None:
        self._active -= 1
        free = int(self.width) - self._active
        while self._waiting and free > 0:
            if not (turn := self._waiting.popleft()).done():
                turn.set_result(None)
                free -= 1

    def succeeded(self) -> None:
        self.width = min(self.width + 1 / self.width, self._most) if self._proven else self._most
        self._proven = True

    def rate_limited(self, sent_at: float) -> None:
        if sent_at >= self._narrowed_at:  # One burst of refusals is one signal.
            self.width = max(self.width / 2, 1.0)
            self._narrowed_at = time.monotonic()
