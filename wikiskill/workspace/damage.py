"""What must never be committed or used: a damaged record, a key, a link that leads out."""

import hashlib
import json
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from wikiskill.core.errors import InputError
from wikiskill.util.credentials import holds_a_secret
from wikiskill.util.redact import Redactor

_COMMANDS = ("agent", "agent_args", "grader")
_RECORDS = re.compile(r"(?:results/(?!files/).*|tasks/[^/]*|raw/traces/.*)\.jsonl?")


def damaged(root: Path, path: str, why: str) -> InputError:
    return InputError(
        f"{root / path} is damaged ({why}). Restore it with: git -C {root} checkout -- {path}"
        "\nIf the damage was committed, name an earlier commit before the `--`."
    )


def check_records(root: Path, paths: Iterable[str]) -> None:
    for path in paths:
        file = root / path
        if not file.exists() and path.startswith(("results/versions/", "results/files/")):
            raise damaged(root, path, "it is missing")
        if path.startswith("results/files/") and not is_whole(file):
            raise damaged(root, path, "it was changed")
        if file.exists() and _RECORDS.fullmatch(path):
            data = file.read_bytes()
            try:
                for text in filter(bytes.strip, data.split(b"\n")) if path[-1] == "l" else [data]:
                    json.loads(text)
            except ValueError:
                raise damaged(root, path, "it is not whole JSON") from None


def is_whole(file: Path) -> bool:
    return file.is_file() and content_name(file.read_bytes()) == file.name


def content_name(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:20]


def check_no_links(private: Path) -> None:
    places = [private, *private.iterdir()] if private.is_dir() else [private]
    for link in filter(Path.is_symlink, places):
        raise InputError(f"{link} is a link, which could lead a write elsewhere. Remove it.")


def check_no_secret(settings: dict[str, Any], where: str = "") -> None:
    redact = Redactor()
    for name, value in settings.items():
        if isinstance(value, dict):
            check_no_secret(value, f"{where}{name}.")
        elif isinstance(value, str) and name not in ("tasks", "data", "key_variable"):
            is_command = name in _COMMANDS or name.endswith("_url") or "extra_" in where
            text = re.sub(r"\$\{?\w+\}?", "", f"{name}: {value}" if where else value)
            if redact.finds_key(text) or (is_command and holds_a_secret(text)):
                raise InputError(
                    f"The setting `{where}{name}` seems to hold a key or a password, and settings "
                    "are saved in git. Put it in an environment variable, and write $NAME in its "
                    "place, within single quotes."
                )
