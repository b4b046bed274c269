"""Take the Markdown, the LaTeX and the quotes from around an answer."""

from functools import cache
from typing import TYPE_CHECKING

import regex

from wikiskill.graders.words import FULL_STOPS

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

_PAIRS = [
    *((mark, mark) for mark in ("**", "*", "__", "_", "``", "`", "$$", "$", '"', "'")),
    *((f"<{tag}>", f"</{tag}>") for tag in ("b", "strong", "i", "em", "code", "p")),
    *((f"\\{command}{{", "}") for command in ("boxed", "text", "textbf", "mathrm")),
    ("\\(", "\\)"),
    ("\\[", "\\]"),
    ("\u201c", "\u201d"),
    ("\u2018", "\u2019"),
    ("«", "»"),
    ("「", "」"),
]
_PYTHON_NAME = regex.compile(r"__[a-z]+__")
# Before a bracket or a number, these marks may be part of the answer: "> >", "- 5".
_LINE_MARK = regex.compile(r"(?:#{1,6}|>) +(?=[\w*`])|[-*•] +(?=[\p{L}*`])")
_LAST_STOP = regex.compile(
    rf"(?r)(?<=[^{FULL_STOPS}]|\p{{L}}\.)[{FULL_STOPS}]|(?<=[\p{{L}}\p{{M}}*])!"
)


@cache
def _block_parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    return MarkdownIt("zero").enable("fence")


def fenced_code(text: str) -> str | None:
    """The code of a text that is one fenced block and nothing else."""
    if not text.startswith(("```", "~~~")):
        return None
    blocks = _block_parser().parse(text)
    if len(blocks) == 1 and blocks[0].type == "fence":
        return blocks[0].content
    return None


def without_outer_mark(text: str) -> str:
    """One layer only, since the next may belong to the answer, as in `**kwargs`."""
    if code := fenced_code(text):
        return code.strip()
    for opening, closing in _PAIRS:
        if text.startswith(opening) and text.endswith(closing):
            inner = text[len(opening) : -len(closing)].strip()
            if inner and not _PYTHON_NAME.fullmatch(text):
                return inner
    if "\n" not in text and (mark := _LINE_MARK.match(text)):
        return text[mark.end() :]
    if stop := _LAST_STOP.match(text):
        return text[: stop.start()].rstrip()
    return text
