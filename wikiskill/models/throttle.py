"""How many requests one server gets at a time."""

import asyncio
import time
from collections import deque


class Throttle:
    """An adaptive limit on concurrent requests, used with `async with`.

    One request until the first success, so that a wrong key costs one request. After that,
    halved by a rate limit and widened again by successes.
    """

    def __init__(self, most: int) -> None:
        self._max_width = most
        self._has_succeeded = False
        self._active = 0
        self._narrowed_at = 0.0
        self._waiting: deque[asyncio.Future[None]] = deque()
        self.width = 1.0

    async def __aenter__(self) -> float:
        while self._active >= int(self.width):
            waiter = asyncio.get_running_loop().create_future()
            self._waiting.append(waiter)
            await waiter
        self._active += 1
        return time.monotonic()

    async def __aexit__(self, *_: object) -> None:
        self._active -= 1
        free = int(self.width) - self._active
        while self._waiting and free > 0:
            waiter = self._waiting.popleft()
            if not waiter.done():
                waiter.set_result(None)
                free -= 1

    def succeeded(self) -> None:
        if self._has_succeeded:
            self.width = min(self.width + 1 / self.width, self._max_width)
        else:
            self.width = self._max_width
        self._has_succeeded = True

    def rate_limited(self, sent_at: float) -> None:
        if sent_at >= self._narrowed_at:  # One burst of refusals is one signal.
            self.width = max(self.width / 2, 1.0)
            self._narrowed_at = time.monotonic()
