"""The transcript formats that can be read."""

from typing import Any

from wikiskill.transcripts.atif import ATIF
from wikiskill.transcripts.claude_code import CLAUDE_CODE
from wikiskill.transcripts.codex import CODEX
from wikiskill.transcripts.format import Format
from wikiskill.transcripts.gemini import GEMINI
from wikiskill.transcripts.langfuse import LANGFUSE
from wikiskill.transcripts.langsmith import LANGSMITH
from wikiskill.transcripts.openai import OPENAI
from wikiskill.transcripts.opencode import OPENCODE
from wikiskill.transcripts.opentelemetry import OPENTELEMETRY
from wikiskill.transcripts.pydantic_ai import PYDANTIC_AI

FORMATS = [
    CLAUDE_CODE,
    CODEX,
    GEMINI,
    OPENCODE,
    ATIF,
    LANGSMITH,
    LANGFUSE,
    OPENTELEMETRY,
    PYDANTIC_AI,
    OPENAI,
]
"""Tried in order. A new format is a file in this folder that defines a `Format`, listed here."""


def format_of(records: list[Any]) -> Format:
    for known in FORMATS:
        if known.matches(records):
            return known
    names = [known.name for known in FORMATS]
    raise ValueError(f"it is not {', '.join(names)}")
