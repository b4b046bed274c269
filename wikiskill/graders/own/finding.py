"""What one check found."""

from typing import NamedTuple


class Finding(NamedTuple):
    """Reads as a sentence: "The reply" must "contain 'leek'"."""

    subject: str
    claim: str
    found: bool | None
    """None where there was nothing to check, which fails a negated check too."""
    detail: str = ""
    credit: float = 0
    """The share of its weight that a check earns though it does not hold."""
