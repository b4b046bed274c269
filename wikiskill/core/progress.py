"""How a run tells its front end what is happening. This base class is silent."""

from contextlib import AbstractContextManager, nullcontext

from wikiskill.core.history import Iteration
from wikiskill.core.results import Usage


class Progress:
    """Receives a run's stages, spending and verdicts. Subclass it to display them."""

    def __enter__(self) -> None: ...

    def __exit__(self, *error: object) -> None: ...

    def paused(self) -> AbstractContextManager[None]:
        """Leave the terminal to something that draws a bar of its own."""
        return nullcontext()

    def stage(self, name: str, total: int | None = None) -> None: ...

    def advance(self) -> None: ...

    def spent(self, usage: Usage) -> None: ...

    def note(self, message: str) -> None: ...

    def iteration(self, iteration: Iteration) -> None: ...
