"""Print docs/settings.md from the settings' own descriptions."""

import json

from wikiskill.cli.settings import setting_flags
from wikiskill.core.settings import Role, Settings

HEAD = """\
# Settings

`wikiskill.yaml` holds them, and a flag of the same name saves one there. Python callers pass them
as keyword arguments. Paths in the file are relative to the workspace. This page is the output of
`python scripts/settings_reference.py`.
"""
ROLES = """
## Roles

`model`, `optimizer` and `judge` each take a spec, or these fields. A role without a `spec` takes
its fields from the role before it.
"""


def rows(section: type) -> str:
    flags = {flag.name for flag in setting_flags()}
    lines = ["", "| Name | Flag | Default | Meaning |", "|-|-|-|-|"]
    for name, field in section.model_fields.items():
        flag = f"`--{name.replace('_', '-')}`" if section is Settings and name in flags else ""
        has_default = isinstance(field.default, str | int | float) and field.default != ""
        default = f"`{json.dumps(field.default).strip(chr(34))}`" if has_default else ""
        lines.append(f"| `{name}` | {flag} | {default} | {' '.join(field.description.split())} |")
    return "\n".join(lines) + "\n"


def page() -> str:
    return HEAD + rows(Settings) + ROLES + rows(Role)


if __name__ == "__main__":
    print(page(), end="")
