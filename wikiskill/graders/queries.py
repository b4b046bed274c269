"""What the graders of SQL share."""

from collections.abc import Sequence

from markdown_it import MarkdownIt

from wikiskill.graders.stated import final_answer
from wikiskill.system.database import Row

DECIMALS = 6


def query_in(reply: str) -> str:
    text = final_answer(reply)
    blocks = MarkdownIt("zero").enable("fence").parse(text)
    fences = [block.content for block in blocks if block.type == "fence"]
    if fences:
        return fences[-1]
    if text.startswith("`") and text.endswith("`"):  # A fence on one line.
        return text.strip("`").removeprefix("sql")
    return text


def rounded(row: Sequence[str | float | bytes | None]) -> Row:
    return tuple(round(value, DECIMALS) if isinstance(value, float) else value for value in row)
