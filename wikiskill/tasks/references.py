"""A message without its references: order numbers, ids, dates and e-mail addresses."""

import re
from functools import lru_cache

MIN_MESSAGE_WORDS = 4
MAX_REFERENCE_CHARS = 120
MAX_REFERENCES = 3
"""With more, they are what the task is about, as in a table or a choice between dates."""

_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}\.?"
_DAY = r"\d\d?(?:st|nd|rd|th)?"
_KINDS = (
    r"# ?\d{3}[\w-]*",
    r"[\w.+-]{1,64}@[\w-]+(?:\.[\w-]+)+",
    r"\d{4}[-/]\d\d?[-/]\d\d?|\d\d?[-/.]\d\d?[-/.]\d{4}|\d\d?/\d\d/\d\d",
    rf"(?:{_DAY} {_MONTH}|{_MONTH} {_DAY}),? \d{{4}}",
    r"[a-z]{1,8}[-_]?\d{4}[\w-]*",
    r"(?=(?:[a-z-]{0,12}\d){4})(?=[\d-]{0,20}[a-z][a-z-]{0,12}\d)[a-z\d-]{8,40}",
    r"\d{3}-\d{3,}-\d{4,}",
    # A shorter number needs a label, and one beside an operator is part of a sum.
    r"(?<![-+*/=<>] )\d{6,}(?! ?[-+*/=<>%])",
)
_REFERENCE = rf"(?<![\w$€£.+*/=-])(?:{'|'.join(_KINDS)})(?!\w|[.,]\d)"
_NUMBERED = r"(?: (?:number|no\.?|id))?"
_NOUN = r"order|invoice|ref|reference|account|booking|tracking|customer|transaction|id"
_LABEL = rf"\b(?:{_NOUN}|ticket|case|date|e-?mail){_NUMBERED}[.:]? ?"
_LABELLED = rf"(?:{_LABEL}(?:#\d+|\d{{4,}})|(?:{_LABEL})?{_REFERENCE})"

# A quick test that spares most texts the slower patterns.
_HINT = re.compile(r"[#@\d](?:(?<=[#@])|\d{3}|[/a-zA-Z])")
_ZEROS = str.maketrans("123456789", "000000000")
_LEADING = re.compile(rf"(?:[\[(]{_LABELLED}[\])]:?|{_LABELLED}(?::| -|\r?\n))\s*", re.IGNORECASE)
# After "my" or "the", the label belongs to the sentence.
_TRAILING = re.compile(
    rf"(?<!\bmy)(?<!\bthe)(?<!our)(?:[\s,;]{{1,4}}[\[(]?{_LABELLED}[\])]?\.?){{1,3}}$",
    re.IGNORECASE,
)
_INNER = re.compile(rf"\b((?:{_NOUN}){_NUMBERED}:? )\d{{4,}}\b|{_REFERENCE}", re.IGNORECASE)


def without_references(text: str) -> str:
    """A reference at either end is dropped with its label. One inside becomes a fixed word."""
    if _HINT.search(text) and _has_references(text.translate(_ZEROS)):
        return _stripped(text)
    return text


@lru_cache(maxsize=1000)  # With every digit a zero, one template is searched once.
def _has_references(shape: str) -> bool:
    return _stripped(shape) != shape


def _stripped(text: str) -> str:
    message = text
    if head := _LEADING.match(message):
        message = message[head.end() :]
    if tail := _TRAILING.search(message, max(0, len(message) - MAX_REFERENCE_CHARS)):
        message = message[: tail.start()]
    if len(message.split()) < MIN_MESSAGE_WORDS:
        message = text
    message, count = _INNER.subn(r"\1reference", message)
    return message if count <= MAX_REFERENCES else text
