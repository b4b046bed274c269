"""The base of every frozen value that flows through a run."""

from collections.abc import Mapping

from pydantic import BaseModel, ConfigDict

Files = Mapping[str, str | bytes | None]
"""Workspace paths and their new content; None deletes."""


class Record(BaseModel):
    """An immutable pydantic model."""

    model_config = ConfigDict(frozen=True, defer_build=True)
