"""Bytes as text."""

import codecs

_SUPPORTED = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")
_WIDE_MARKS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE, codecs.BOM_UTF32_BE)
_CONTROLS = bytes(range(9)) + bytes(range(14, 32))
_FLAWS = _CONTROLS[1:] + bytes(range(0xD8, 0xE0))  # With the bytes that start a surrogate.
_FLAWS_AS_SPACES = bytes.maketrans(_FLAWS, b" " * len(_FLAWS))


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
    head = data[:4000]
    if data.startswith(_WIDE_MARKS) or head.count(0) > len(head) / 4:
        # UTF-16 or UTF-32. A short text is repeated until there is enough to judge.
        whole_units = head[: len(head) // 2 * 2]
        return (whole_units.translate(_FLAWS_AS_SPACES) * 16)[:4000]
    data = data.translate(None, _CONTROLS)
    text = data.decode(errors="replace")
    flaws = text.count("\ufffd") - data.count("\ufffd".encode())
    intact = len(text) - len(text.encode("ascii", errors="ignore")) - flaws
    # A few bad bytes among valid multi-byte characters are damage, not another encoding.
    return text.encode() if flaws <= intact else data
