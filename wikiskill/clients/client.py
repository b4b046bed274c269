"""What wikiskill has to know about a coding client."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from wikiskill.clients.transcript import Transcript


@dataclass(frozen=True)
class Client:
    command: str
    as_agent: str
    """Flags that let it load skills and edit files in its folder."""
    skills_folder: str
    read: Callable[[dict[str, Any], Transcript], None]
