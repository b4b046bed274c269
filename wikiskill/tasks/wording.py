"""A task's words, without the punctuation and the politeness that do not change what it asks."""

import re
from functools import lru_cache
from itertools import chain

from wikiskill.util.text import fold

UNSPACED = re.compile("[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff]")
"""Thai, Lao, Burmese, Khmer, Japanese and Chinese, in which a `word` is a whole clause."""

_STOPS = ".,;:!?\"'\u00a1\u00bf\u00ab\u00bb\u201e\u3001\u3002\u300c\u300d\u060c\u061f\u0964"
_DASH = re.compile(r" [-\u2013\u2014]+(?= [^\W\d]{2}| [ai] |$)")
_JOINER = re.compile(r"(?<=[^\W\d]{2})[-\u2013\u2014](?=[^\W\d])|(?<=\be)-(?=[^\W\d]{2})")
_INNER_STOPS = re.compile(rf"(?<=[^\W\d])[{_STOPS}]+(?=\w)|(?<=\d)[{_STOPS}]+(?=[^\W\d])")
_CLAUSE_END = re.compile("[\u3001\u3002]")


def _phrases(text: str) -> frozenset[str]:
    return frozenset(phrase.strip() for phrase in fold(text).split(","))


_ANYWHERE = _phrases(
    "please, pls, plz, kindly, um, uh, umm, erm, really, actually, bitte, svp, пожалуйста"
)
SIGN_OFFS = _phrases(
    """thanks, thank you, thx, ty, tia, many thanks, thanks a lot, thanks so much, thanks again,
    thank you so much, thank you very much, thanks in advance, thank you in advance, cheers,
    regards, best regards, kind regards, asap, sorry, excuse me, :), :(, :-), gracias,
    muchas gracias, por favor, merci, merci beaucoup, sil vous plaît, danke, vielen dank, grazie,
    per favore, obrigado, obrigada, спасибо, شكرا, धन्यवाद, 감사합니다"""
)
GREETINGS = _phrases(
    """hi, hello, hey, hi there, hello there, hey there, hi team, hello team, hey team, hi all,
    dear team, dear support, good morning, good afternoon, good evening, quick question, fwd, fw,
    hola, bonjour, hallo, guten tag, ciao, olá, привет, здравствуйте, مرحبا, नमस्ते, 안녕하세요"""
)
_OPENINGS = SIGN_OFFS | GREETINGS
_LONGEST_PHRASE = 4
_FIRST_WORDS = {phrase.split()[0] for phrase in _OPENINGS}
_LAST_WORDS = {phrase.split()[-1] for phrase in SIGN_OFFS}
_UNSPACED_FILLERS = re.compile(
    r"^(?:[你您]好|[请請][问問]?|麻[烦煩]|こんにちは|すみません|สวัสดี(?:ครับ|ค่ะ)?|\s)+"
    r"|(?:(?:[谢謝]{2}[你您]?|多[谢謝]|(?:よろしく)?お願いします|ありがとう(?:ございます)?"
    r"|ขอบคุณ|ครับ|ค่ะ)\s?){1,3}$"
)


def words_of(text: str) -> list[str]:
    """Operators, signs and the marks inside a number stay: 12+7 is not 12-7, nor 1.5 15."""
    text = fold(text)
    if not text.isascii() or " -" in text:
        text = _CLAUSE_END.sub(" ", _DASH.sub("", text))
    words = list(chain.from_iterable(map(_bare, text.split())))
    if not text.isascii():
        words = _UNSPACED_FILLERS.sub("", " ".join(words)).split()
    start = 0
    while start < len(words) and words[start] in _FIRST_WORDS:
        sizes = range(_LONGEST_PHRASE, 0, -1)
        size = next((n for n in sizes if " ".join(words[start : start + n]) in _OPENINGS), 0)
        if not size:
            break
        start += size
    del words[:start]
    while words and words[-1] in _LAST_WORDS:
        sizes = range(_LONGEST_PHRASE, 0, -1)
        size = next((n for n in sizes if " ".join(words[-n:]) in SIGN_OFFS), 0)
        if not size:
            break
        del words[-size:]
    return words or [text]


@lru_cache(maxsize=100_000)
def _bare(token: str) -> tuple[str, ...]:
    """What stands between two spaces, as no word, one word or several."""
    word = token
    if not token.isalnum():
        if token in SIGN_OFFS:
            return ()
        word = token.rstrip(_STOPS).lstrip("\"'\u00a1\u00bf\u00ab\u201e\u300c")
        inner = word.strip(f"()[]{_STOPS}")
        if len(inner) > 1 and inner.isalpha():
            word = inner
        word = _JOINER.sub(" ", _INNER_STOPS.sub(" ", word.replace("'", "")))
    return () if word in _ANYWHERE else tuple(word.split())
