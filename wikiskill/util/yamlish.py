"""YAML as people write it, within limits."""

import re
from typing import Any

import yaml

MAX_DEPTH = 50
MAX_ALIASED_NODES = 1_000_000

_Loader = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
_TextLoader = getattr(yaml, "CBaseLoader", yaml.BaseLoader)


def load_all(text: str, as_text: bool = False) -> list[Any]:
    """Every document. With `as_text`, `no` and `007` stay as written. Raises ValueError."""
    text = re.sub("(?<=:)\u00a0", " ", text)  # As copied from a web page.
    try:
        _check(text)
        return list(yaml.load_all(text, _TextLoader if as_text else _Loader))
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        hint = " (indent with spaces, not tabs)" if "\t" in text else ""
        raise ValueError(f"line {line}: {error.problem}{hint}") from None
    except yaml.YAMLError as error:
        raise ValueError(" ".join(str(error).split())) from None


def _check(text: str) -> None:
    """Refuse deep nesting, exploding aliases and repeated keys before building anything."""
    sizes: dict[str | None, int] = {}
    opened: list[tuple[str | None, int, list[Any] | None]] = []
    nodes = aliased = 0
    for event in yaml.parse(text, _Loader):
        nodes += 1
        if isinstance(event, yaml.NodeEvent) and opened:
            _, _, items = opened[-1]
            if items is not None:
                items.append(event.value if isinstance(event, yaml.ScalarEvent) else object())
        if isinstance(event, yaml.CollectionStartEvent):
            is_mapping = isinstance(event, yaml.MappingStartEvent)
            opened.append((event.anchor, nodes, [] if is_mapping else None))
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, first, items = opened.pop()
            sizes[anchor] = nodes - first
            seen = set()
            for key in (items or [])[::2]:
                if key in seen:
                    raise ValueError(f"the key '{key}' is given twice; keep one")
                seen.add(key)
        elif isinstance(event, yaml.AliasEvent):
            nodes += sizes.get(event.anchor, 1)
            aliased += sizes.get(event.anchor, 1)
        if len(opened) > MAX_DEPTH or aliased > MAX_ALIASED_NODES:
            raise ValueError(f"it nests more than {MAX_DEPTH} levels or repeats aliases too often")


def dump(value: Any) -> str:
    return yaml.safe_dump(value, sort_keys=False, allow_unicode=True, width=1_000_000)
