"""Bytes as text."""

import codecs

_SUPPORTED = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")
_WIDE_MARKS = (codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
_CONTROLS = bytes(range(9)) + bytes(range(14, 32))


def decode(data: bytes, encoding: str | None = None) -> str:
    """Text with plain newlines, from UTF-8, UTF-16, UTF-32 or Windows-1252."""
    text = data.decode(encoding or detect_encoding(data), errors="replace")
    return text.lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def detect_encoding(data: bytes) -> str:
    if data.isascii() and b"\0" not in data:  # Most files, and not worth the import.
        return "utf-8"
    import chardet

    sample = _undamaged(data)
    found = chardet.detect(
        sample, include_encodings=_SUPPORTED, max_bytes=len(sample) + 1, compat_names=False
    )
    return found["encoding"] or "utf-8"


def _undamaged(data: bytes) -> bytes:
    """chardet rules an encoding out at the first flaw, and exports and logs often have one."""
    for mark in _WIDE_MARKS:
        if data.startswith(mark):
            return mark
    head = data[:4000]
    if head.count(0) > len(head) / 4:
        # UTF-16 without a mark shows in its ASCII characters, repeated in case they are few.
        units = [head[start : start + 2] for start in range(0, len(head) - 1, 2)]
        plain = [unit for unit in units if unit.count(0) == 1 and 32 <= max(unit) < 127]
        return b"".join(plain or units) * 8
    data = data.translate(None, _CONTROLS)
    text = data.decode(errors="replace")
    flaws = text.count("\ufffd") - data.count("\ufffd".encode())
    intact = len(text) - len(text.encode("ascii", errors="ignore")) - flaws
    # A few bad bytes among valid multi-byte characters are damage, not another encoding.
    return text.encode() if flaws <= intact else data
