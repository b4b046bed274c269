"""Whether a command, a header or an address has a secret written into it."""

import re

_NAMED = re.compile(
    r"""(?<![\w-])(?P<name>[\w-]{1,60})["']?(?P<joint>=|: ?| )["']?"""
    r"""(?=(?:(?:Bearer|Basic|Token) )?(?P<value>[^\s"';&]+))""",
    re.I,
)
_SURELY_SECRET = re.compile(r"(?i)passw(?:or)?d|passphrase|(?:_|pg)pass$|_pwd$|secret|api.?key")
_MAYBE_SECRET = re.compile(
    r"(?i:token$|(?:^|[_-])(?:pat|auth|authorization|bearer)$|^-*key$"
    r"|(?:access|private|license|subscription).?key$)|_KEY$"
)
NAMES_NO_SECRET = re.compile(r"(?i)[_-](?:file|path|dir|env|var|variable|name|id|url|stdin|mode)$")
_IN_PLACE = re.compile(
    r"://[^\s/:@]{0,99}:[^\s@/]{1,199}@|https?://\w{16,}@"
    r"|\s(?:-u|--user)[ =]?[\"']?[^\s:]+:(?!\d+\b)[^\s\"']{4,}|\bmysql\w* (?:\S+ ){0,20}-p\S{4,}"
)


def holds_a_secret(text: str) -> bool:
    """As in `API_KEY=abc123 my-agent`, `--password abc123` or a URL with a password."""
    return bool(_IN_PLACE.search(text)) or any(map(_is_secret, _NAMED.finditer(text)))


def _is_secret(found: re.Match[str]) -> bool:
    name, value = found["name"], found["value"]
    is_prose = found["joint"] == " " and not name.startswith("--") and name != "Bearer"
    if is_prose or value.startswith("-") or NAMES_NO_SECRET.search(name):
        return False
    if _SURELY_SECRET.search(name):
        return len(value) >= 5 and value.lower() != "false"
    looks_random = re.fullmatch(r"(?=.*\d)(?=.*[A-Za-z])[\w+=-][\w./+=-]{7,}", value)
    is_file = re.search(r"\.[a-z]{3,4}$", value)
    return bool(_MAYBE_SECRET.search(name) and looks_random and not is_file)
