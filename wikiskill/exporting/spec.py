"""A skill in the form that the Agent Skills specification requires. Its body is not touched."""

import json
import re
from collections.abc import Mapping
from typing import Any

from wikiskill.skills.skill import SKILL_FILE, Skill
from wikiskill.util import yamlish
from wikiskill.util.json_text import to_json
from wikiskill.util.text import one_line

DESCRIPTION_LIMIT = 1024
UPLOAD_DESCRIPTION_LIMIT = 200
COMPATIBILITY_LIMIT = 500
_INVOKING = ("disable-model-invocation", "user-invocable", "argument-hint")
CLIENT_KEYS = {
    "claude": (
        *_INVOKING,
        *("arguments", "when_to_use", "context", "agent", "hooks", "model", "effort", "paths"),
        *("shell", "disallowed-tools"),
    ),
    "copilot": _INVOKING,
    "cursor": _INVOKING[:1],
}
"""Keys beyond the specification that a client acts on, and only at the top level."""
_OPTIONAL_KEYS = ("license", "compatibility", "allowed-tools")


def valid_contents(
    skill: Skill, provenance: Mapping[str, str], for_upload: bool = False, client: str = ""
) -> tuple[dict[str, bytes], list[str]]:
    """The skill's files, and a note on each thing that had to change."""
    notes = []
    others = dict(skill.frontmatter)
    description = re.sub("[<>]", "", skill.description) if for_upload else skill.description
    limit = UPLOAD_DESCRIPTION_LIMIT if for_upload else DESCRIPTION_LIMIT
    if len(description) > limit:
        notes.append(f"{skill.name}: the description was shortened to {limit} characters.")
    if for_upload and re.search("claude|anthropic", skill.name):
        notes.append(
            f"{skill.name}: claude.ai may refuse a name with 'claude' or 'anthropic' in it."
        )
    header = {"name": skill.name, "description": one_line(description, limit) or skill.name}
    for key in _OPTIONAL_KEYS:
        if value := others.pop(key, None):
            text = " ".join(map(str, value)) if isinstance(value, list) else _text(value)
            header[key] = one_line(text, COMPATIBILITY_LIMIT) if key == "compatibility" else text
    given = others.pop("metadata", None) or {}
    acted_on = {key: others.pop(key) for key in list(others) if key in CLIENT_KEYS.get(client, ())}
    if others:
        notes.append(
            f"{skill.name}: {', '.join(others)} moved under metadata, where clients do not "
            "act on it."
        )
    metadata = {**(given if isinstance(given, dict) else {"metadata": given}), **others}
    metadata = {key: value for key, value in metadata.items() if not key.startswith("wikiskill-")}
    lines = [f"{key}: {_scalar(value)}" for key, value in header.items()]
    lines += yamlish.dump(_typed(acted_on)).splitlines() if acted_on else []
    lines.append("metadata:")
    for key, value in {**metadata, **provenance}.items():
        lines.append(f"  {_scalar(key)}: {_scalar(_text(value))}")
    text = "\n".join(["---", *lines, "---", "", skill.body, ""])
    return {**skill.contents, SKILL_FILE: text.encode(errors="replace")}, notes


def _text(value: Any) -> str:
    return value if isinstance(value, str) else to_json(value)


def _typed(value: Any) -> Any:
    """Frontmatter is read as text, and a client wants `true` and a hook's `timeout: 30` bare."""
    if isinstance(value, dict):
        return {key: _typed(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_typed(item) for item in value]
    is_literal = isinstance(value, str) and re.fullmatch(r"(?i)true|false|0|[1-9]\d{0,8}", value)
    return json.loads(value.lower()) if is_literal else value


def _scalar(text: str) -> str:
    """One line of YAML. Three dashes are escaped, as the validator ends frontmatter at any."""
    is_word = re.fullmatch(r"[a-z]+(?:-[a-z0-9]+)*", text)
    if is_word and text not in ("true", "false", "yes", "no", "on", "off", "null", "y", "n"):
        return text
    quoted = re.sub(
        r"[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]",
        lambda m: json.dumps(m[0])[1:-1].replace("\x7f", r"\x7f"),
        to_json(text),
    )
    return re.sub(r"-(?=--)", r"\\x2d", quoted)
