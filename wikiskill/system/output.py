"""What another program prints, of which only the end is kept."""

import asyncio
import contextlib
import os
from collections.abc import Callable, Iterator

from wikiskill.util.encoding import decode

MAX_OUTPUT_BYTES = 8_000_000
FLOOD_BYTES = 50_000_000
FLOODED = "it printed over 50 MB"


class Output:
    """One pipe. It is never read to its end, since a background child may hold it open."""

    def __init__(self, on_flood: Callable[[], None]) -> None:
        self._reading, self.writing = os.pipe()
        os.set_blocking(self._reading, False)
        self._on_flood = on_flood
        self._tail = bytearray()
        self._total = 0

    @property
    def is_flooded(self) -> bool:
        return self._total > FLOOD_BYTES

    @contextlib.contextmanager
    def collecting(self) -> Iterator["Output"]:
        loop = asyncio.get_running_loop()
        loop.add_reader(self._reading, self._read)
        try:
            yield self
        finally:
            loop.remove_reader(self._reading)
            os.close(self._reading)
            os.close(self.writing)

    def text(self) -> str:
        while not self.is_flooded and self._read():
            pass
        return decode(bytes(self._tail), "utf-8")

    def _read(self) -> bool:
        try:
            data = os.read(self._reading, 1 << 20)
        except BlockingIOError:
            return False
        self._total += len(data)
        self._tail += data
        del self._tail[:-MAX_OUTPUT_BYTES]
        if self.is_flooded:
            self._on_flood()
        return bool(data)
