"""Read settings from a YAML file."""

from pathlib import Path
from typing import Any

from wikiskill.core.errors import InputError
from wikiskill.core.settings import FORMAT, Settings
from wikiskill.util import yamlish
from wikiskill.util.encoding import decode
from wikiskill.util.markdown import unfenced


def read_mapping(path: Path) -> dict[str, Any]:
    if path.stat().st_size > 1_000_000:
        raise InputError(f"{path} is over 1 MB, too large for settings. Is it the right file?")
    try:
        documents = [
            d for d in yamlish.load_all(unfenced(decode(path.read_bytes()))) if d is not None
        ]
    except ValueError as error:
        raise InputError(f"{path} is not valid YAML: {error}. Fix it and run again.") from None
    if len(documents) != 1 or not isinstance(documents[0], dict):
        raise InputError(f"{path} must be one list of `name: value` lines. Fix it and run again.")
    return {
        str(name).strip().lower().replace("-", "_"): value
        for name, value in documents[0].items()
        if value is not None
    }


def read_settings(path: Path) -> Settings:
    values = read_mapping(path)
    if isinstance(values.get("format"), int) and values["format"] > FORMAT:
        raise InputError(f"{path} was written by a newer wikiskill. Upgrade to open it.")
    return Settings().updated(values, str(path))
