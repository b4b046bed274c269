"""Keep secrets out of everything that is stored or shown."""

import os
import re
from collections.abc import Iterable
from typing import Any

from wikiskill.util.credentials import NAMES_NO_SECRET

MARK = "[redacted]"

_PASSWORD_NAME = re.compile(r"(?:PASSWORD|PASSWD|PASSPHRASE|_PWD|_PASS|PGPASS)$", re.I)
_SECRET_NAME = re.compile(
    r"(?:^|_)(?:KEY|PAT|AUTH)(?:_\d+)?$|(?:API_?KEY|TOKEN|SECRET|PASSWORD)(?:_|$)", re.I
)
_IN_A_CONNECTION = re.compile(r"(?i)(?:^|[; ?&])(?:password|pwd|accountkey)=([^;&\s]+)")
_IN_A_URL = re.compile(r"(://[^\s/:@]{0,99}:)([^\s@/]{1,199})(?=@)")
SHORTEST_KEY, SHORTEST_PASSWORD = 8, 5
_KNOWN_SHAPES = re.compile(
    r"-----BEGIN [A-Z ]*PRIVATE KEY-----[^-]*(?:-----END [A-Z ]*PRIVATE KEY-----)?"
    r"|\b(?:sk-[\w-]{16,}|[sr]k_(?:live|test)_\w{16,}|gh[pousr]_\w{20,}|github_pat_\w{20,}"
    r"|glpat-[\w-]{16,}|xox[abprs]-[\w-]{10,}|hf_[A-Za-z0-9]{20,}|A[KS]IA[0-9A-Z]{16}"
    r"|AIza[\w-]{30,}|eyJ[\w-]{10,999}\.[\w-]{10,}\.[\w-]{10,})"
)
_ASSIGNED = re.compile(
    r"""((?:api[_-]?key|secret|token|passw(?:or)?d)\w{0,20}\\?["']?\s?[=:]\s?\\?["']?"""
    r"""|\bBearer |://[^\s/:@]{1,99}:(?=[^\s@/]{1,199}@))[^\s"'\\@,;]{6,}""",
    re.I,
)


class Redactor:
    """Removes the values of secret environment variables, and keys of well-known shapes."""

    def __init__(self, key_variables: Iterable[str] = (), guess: bool = True) -> None:
        """Without `guess`, only the keys named: for text that has yet to be graded."""
        named = set(key_variables)
        values = set()
        for name, value in os.environ.items():
            is_likely = _SECRET_NAME.search(name) and not NAMES_NO_SECRET.search(name)
            is_key = name in named or (guess and is_likely)
            if is_key and len(value.strip()) >= SHORTEST_KEY:
                values.add(value.strip())
            if guess:
                passwords = [password for _, password in _IN_A_URL.findall(value)]
                passwords += _IN_A_CONNECTION.findall(value)
                passwords += [value.strip()] if _PASSWORD_NAME.search(name) else []
                values |= {text for text in passwords if len(text) >= SHORTEST_PASSWORD}
        self._values = sorted(values, key=len, reverse=True)
        self._guess = guess

    def __call__(self, text: str) -> str:
        for value in self._values:
            text = text.replace(value, MARK)
        if self._guess:
            text = _IN_A_URL.sub(rf"\1{MARK}", _KNOWN_SHAPES.sub(MARK, text))
        # A lone surrogate, which JSON can carry, could not be written to a file.
        return text.encode(errors="replace").decode()

    def finds_key(self, text: str) -> bool:
        """A short password may also be a word, such as "postgres", so that alone is no proof."""
        keys = (value for value in self._values if len(value) > SHORTEST_KEY)
        return any(key in text for key in keys) or bool(_KNOWN_SHAPES.search(text))

    def within(self, value: Any) -> Any:
        if isinstance(value, dict):
            return {key: self.within(item) for key, item in value.items()}
        if isinstance(value, list | tuple):
            return [self.within(item) for item in value]
        return self(value) if isinstance(value, str) else value

    def thorough(self, text: str) -> str:
        """For imported transcripts, whose secrets are not in this process's environment."""
        return _ASSIGNED.sub(rf"\1{MARK}", self(text))
