"""JavaScript's regular expressions, which eval files use, in Python's syntax."""

import regex

_ESCAPE = regex.compile(r"\\k<(\w+)>|\\u\{(\w+)\}|(\[\^\])|\\.", regex.DOTALL)


def from_javascript(pattern: str, flags: str, place: str) -> str:
    def translate(match: regex.Match[str]) -> str:
        name, code, anything = match.groups()
        if name:
            return f"(?P={name})"
        if code:
            return f"\\U{code:0>8}"
        return r"[\s\S]" if anything else match[0]

    kept = "".join(flag for flag in "ims" if flag in flags)
    translated = (f"(?{kept})" if kept else "") + _ESCAPE.sub(translate, pattern)
    try:
        regex.compile(translated)
    except (regex.error, RecursionError) as error:
        raise ValueError(f"the pattern in {place} is not valid ({error}). Correct it") from None
    return translated
