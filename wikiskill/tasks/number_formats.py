"""A number as a spreadsheet shows it: 25%, 00123, $1,234.50, 1 1/2."""

import re
from decimal import ROUND_HALF_UP, Decimal, localcontext
from fractions import Fraction

_PARTS = re.compile(r'"[^"]*"|\[[^\]]*\]|[\\_*].|.', re.S)
_FRACTION = re.compile(r"([#0] +)?[?#]+/(?:([?#]+)|([1-9]\d*))")
_DIGITS = ("0", "#", "?")


def formatted(value: float, code: str) -> str:
    """Scientific and conditional formats, and those that hide the number, give its full value."""
    plain = f"{value:.15g}" if isinstance(value, float) else str(value)
    if code == "General":
        return plain
    sections: list[list[str]] = [[]]
    for part in _PARTS.findall(code):
        if part == ";":
            sections.append([])
        else:
            sections[-1].append(part)
    parts = sections[0]
    sign = "-" if value < 0 else ""
    if value < 0 and len(sections) > 1:
        parts = sections[1]
        if {"-", "("} & set("".join(map(_literal, parts))):  # Not when only a colour tells.
            sign = ""
    number = abs(Decimal(plain))
    if fraction := _FRACTION.fullmatch("".join(parts).replace("\\", "")):
        return sign + _fraction(Fraction(number), fraction)
    is_special = re.search(r"\[[<>=]|[0#.][Ee][+-]|[?#]/", code)
    if is_special or not set(parts) & set(_DIGITS) or not number.is_finite():
        return plain
    return sign + _decimal(number, parts)


def _decimal(number: Decimal, parts: list[str]) -> str:
    point = parts.index(".") if "." in parts else len(parts)
    left, right = parts[:point], parts[point + 1 :]
    pattern = "".join(part if len(part) == 1 else " " for part in parts)
    thousands = re.search(r"[0#?](,*)[^0#?]*$", pattern)
    number = number.scaleb(2 * parts.count("%") - 3 * len(thousands[1] if thousands else ""))
    places = [part for part in right if part in _DIGITS]
    with localcontext(rounding=ROUND_HALF_UP):
        whole, _, decimals = f"{number:.{len(places)}f}".partition(".")
    whole = whole.lstrip("0").zfill(left.count("0"))
    decimals = decimals.rstrip("0").ljust(places.count("0"), "0")
    if not whole and not decimals:
        whole = "0"
    if re.search(r"[0#?],[0#?]", pattern):
        whole = re.sub(r"(?<=\d)(?=(?:\d{3})+$)", ",", whole)

    # Digits fill their places from the right, and the first place takes all that remain.
    first = next((n for n, part in enumerate(left) if part in _DIGITS), None)
    text = ""
    for position in reversed(range(len(left))):
        if left[position] in _DIGITS:
            digits = whole if position == first else whole[-1:]
            whole = whole.removesuffix(digits)
            text = digits + text
        else:
            text = _literal(left[position]) + text
    text += whole
    if decimals:
        text += f".{decimals}"
    return (text + "".join(_literal(part) for part in right if part not in _DIGITS)).strip()


def _fraction(number: Fraction, code: re.Match[str]) -> str:
    is_mixed, places, fixed = code.groups()
    if fixed:
        denominator = int(fixed)
    else:
        denominator = number.limit_denominator(10 ** len(places) - 1).denominator
    numerator = round(number * denominator)
    whole, rest = divmod(numerator, denominator)
    if not rest:
        return str(whole)
    return f"{whole} {rest}/{denominator}" if is_mixed and whole else f"{numerator}/{denominator}"


def _literal(part: str) -> str:
    if part.startswith("[$"):  # A currency and its locale.
        return part[2:-1].partition("-")[0]
    if part[0] in "[_*,":  # A colour, padding, or the mark for thousands.
        return ""
    return part.removeprefix("\\").strip('"')
