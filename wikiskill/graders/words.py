"""Letters and words, in any script."""

import unicodedata

import regex

from wikiskill.util.text import fold

# Scripts with no space between words, or (Korean) none before a word's endings.
UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Hangul}\u30fc]"
LETTER = rf"(?:(?!{UNSPACED})[\p{{L}}\p{{M}}\p{{N}}])"
FULL_STOPS = ".\u3002\u0964\u06d4\u0589\u1362"

# A sign belongs to its word: -1, 1.10, C++, A-.
WORD = regex.compile(
    rf"{UNSPACED}\p{{M}}*|\p{{So}}"
    rf"|(?:(?<!\w)-(?=\d))?(?:\d++(?:[.,]\d++)++|{LETTER}++)(?:[+#]++|-(?![\w-]))?"
)

_INVISIBLE = regex.compile(r"[\u00ad\u200b\u200e\u200f\u2060\ufe0f\ufeff]")
_MINUS = regex.compile(r"\u2212|(?<!\w)[\u2010-\u2013](?=\d)")
# Unicode's compatibility forms would turn 2³ into 23. Only after a unit is km2 the same as km².
_POWER = regex.compile(r"(?<!(?<!\p{L})(?:[kcdmμµ]?m|ft|in|mi|yd|s))(?<![⁰¹²³⁴-⁻])[⁰¹²³⁴-⁻]+")
_BASE = regex.compile(r"(?<=\d)[₀-₉]+")
_FRACTION = regex.compile(r"(?<=\d)[¼-¾⅐-⅞]")


def normalised(text: str) -> str:
    """The text with one spelling for each character, keeping its case and its lines."""
    if text.isascii():
        return text
    text = _INVISIBLE.sub("", text)
    text = _POWER.sub(r"^\g<0>", text)
    text = _BASE.sub(r"_\g<0>", text)
    text = _FRACTION.sub(r" \g<0>", text)
    text = unicodedata.normalize("NFKC", text).replace("\u2044", "/")
    return _MINUS.sub("-", text)


def exact_fold(text: str) -> str:
    """Like `fold`, but powers and fractions keep their meaning."""
    return fold(normalised(text))


def fold_lines(text: str) -> str:
    return "\n".join(fold(line) for line in normalised(text).splitlines()).strip()
