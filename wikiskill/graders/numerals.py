"""Read numbers as people write them: 1,234.5, 1 1/2, 25%, 2.5 million, 3 x 10^4."""

import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction

import regex

from wikiskill.graders.mentions import Mention
from wikiskill.graders.words import fold_lines

_MAX_EXPONENT = 400
_SCALES = {
    "hundred": 10**2,
    "thousand": 10**3,
    "lakh": 10**5,
    "million": 10**6,
    "crore": 10**7,
    "billion": 10**9,
    "trillion": 10**12,
    "quadrillion": 10**15,
    "mn": 10**6,
    "bn": 10**9,
    "千": 10**3,
    "万": 10**4,
    "萬": 10**4,
    "億": 10**8,
    "亿": 10**8,
}
# These may as well be the unit that was asked for: 300K, 25m, 2 dozen.
_SCALES_OR_UNITS = {"k": 10**3, "m": 10**6, "b": 10**9, "dozen": 12}

_OTHER_DIGIT = regex.compile(r"(?![0-9])\d")
_REWRITES = [
    (regex.compile(pattern), replacement)
    for pattern, replacement in [
        (r"\{,\}|\u066c|(?<=\d)(?:\\[,!]|'(?=\d{3}\b))", ","),
        (r"\u066b", "."),
        (r"\\%|\u066a", "%"),
        (r"\\\$", "$"),
        (r"\\[dt]?frac\{(-?[\d.]++)\}\{([\d.]++)\}|\\[dt]?frac(\d)(\d)", r" \1\3/\2\4"),
        (r"(?<=\d)  (?=\d)", " "),
        (r"(?<!\d ?)- (?=[\d.]++/\d)", "-"),
        (r"\^\{(-?\d++)\}|\^\((-?\d++)\)", r"^\1\2"),
        (
            r"\\times|\\cdot|[\u00d7·]|(?<=[\w)%] )\*(?= )|(?<=[\d)%] ?)[*x](?= ?\.?[\d($])",
            "\u00d7",
        ),
        (r"\\div", "÷"),
        (r"\\approx", "≈"),
        (r"<<[^<>\n]*+>>", ""),
    ]
]
_NUMERAL = regex.compile(
    r"""
    (?: \d++(?::\d\d)++ | \d++(?:\.\d++){2,} | \d{4}-\d\d-\d\d | \d++/\d++/\d++  # Times and dates.
      | \^-?\d++ | \d{400,}                       # The power of a unit; a string of digits.
      | (?<![a-z])(?!(?:usd|eur|gbp|inr|rs)\d)[a-z]++_?\d++(?:\.\d++)?  # A name, such as CO2.
    )(*SKIP)(*FAIL)
    | (?P<minus>(?<![a-z\d.)%])- | (?<!\d[ ])\b(?:minus|negative)[ ])?
      (?P<currency>\p{Sc}[ ]?)? (?P<minus>(?<=\p{Sc}[ ]?)-)?
      (?: (?:(?P<whole>\d{1,9})(?:[ ]and[ ]|[ -]))? (?P<top>\d{1,30}(?:\.\d{1,30})?)
          [ ]?/[ ]? (?P<bottom>\d{1,30}(?:\.\d{1,30})?)(?!/?\d|,\d{3})
        | (?P<comma>\d{1,3}(?:\.\d{3}){1,99},\d\d?)(?!\d)
        | (?P<digits>
            (?:\d{1,3}(?:,\d{3}){1,99} | \d{1,2}(?:,\d\d){1,9},\d{3} | \d{1,3}(?:[ ]\d{3}){1,99})
            (?!/?\d)(?:\.\d{1,400})?
          | \d++(?:\.\d{1,400})? (?!,\d\d?(?![\d,])) | (?<![\w.])\.\d{1,400}
          )
        | (?<![\d,])(?P<comma>\d++,\d\d?) | (?P<digits>\d++(?:\.\d{1,400})?)
      )
      (?: e(?P<exponent>[-+]?\d{1,9}) | [ ]?\u00d7[ ]?10\^(?P<exponent>[-+]?\d{1,9})
        | \^(?P<power>[-+]?\d{1,9}) )?
      (?: [ -]?(?P<scale>\L<scales>)s?(?![a-z]|[米克瓦]) ){0,3}
      (?: (?:(?P<unit>[kmb])|[ ](?P<unit>dozen))(?![a-z\d^/]) )?
      (?P<percent>[ ]?(?:%|per[ ]?cent\b|pct\b))?
    """,
    regex.VERBOSE,
    scales=list(_SCALES),
)


@dataclass(frozen=True)
class Quantity:
    """A number, and the percent sign or scale word that multiplies it."""

    figure: Fraction
    scale: Fraction
    scale_may_be_unit: bool = False

    @property
    def value(self) -> Fraction:
        return self.figure * self.scale

    @property
    def is_percentage(self) -> bool:
        return self.scale == Fraction(1, 100)


def quantities(reply: str) -> Iterator[Mention[Quantity]]:
    text = _rewritten(reply)
    for found in _NUMERAL.finditer(text):
        try:
            yield Mention(_quantity(found), text, found.start(), found.end())
        except (ValueError, ZeroDivisionError):
            continue


def quantity(text: str) -> Quantity:
    """A whole text as a number. Commas must group thousands: 1,5 is refused, not read as 15."""
    found = _NUMERAL.fullmatch(_rewritten(text).strip().lstrip("+"))
    if not found or found["comma"]:
        raise ValueError("write it like 1234.5, with a decimal point")
    try:
        return _quantity(found)
    except ZeroDivisionError:
        raise ValueError("it divides by zero") from None


def number(text: str) -> float:
    """The value of a text that is one number. A percentage keeps its figure: 25% is 25."""
    read = quantity(text)
    try:
        return float(read.figure if read.is_percentage else read.value)
    except OverflowError:
        raise ValueError("it is too large") from None


def _rewritten(text: str) -> str:
    text = _OTHER_DIGIT.sub(lambda digit: str(unicodedata.digit(digit[0], 0)), fold_lines(text))
    for pattern, replacement in _REWRITES:
        text = pattern.sub(replacement, text)
    return text


def _quantity(found: regex.Match[str]) -> Quantity:
    if found["top"]:
        figure = int(found["whole"] or 0) + Fraction(found["top"]) / Fraction(found["bottom"])
    elif found["comma"]:
        figure = Fraction(found["comma"].replace(".", "").replace(",", "."))
    else:
        figure = Fraction(found["digits"].replace(",", "").replace(" ", ""))
    exponent, power = int(found["exponent"] or 0), int(found["power"] or 1)
    if max(abs(exponent), abs(power)) > _MAX_EXPONENT:
        raise ValueError("its exponent is too large")
    figure = figure**power * Fraction(10) ** exponent
    scale = Fraction(_SCALES_OR_UNITS.get(found["unit"], 1))
    for word in found.captures("scale"):
        scale *= _SCALES[word]
    if found["percent"]:
        scale /= 100
    if found["unit"] in ("m", "b") and not found["currency"]:
        scale = Fraction(1)  # Metres and bytes.
    is_unit = bool(found["unit"]) and not found["currency"]
    return Quantity(-figure if found["minus"] else figure, scale, is_unit)
