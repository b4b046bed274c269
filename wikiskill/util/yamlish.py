"""YAML as people write it, within limits."""

import re
from typing import Any

import yaml

MAX_DEPTH = 50
MAX_ALIASED_NODES = 1_000_000

_Loader = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
_TextLoader = getattr(yaml, "CBaseLoader", yaml.BaseLoader)


class _JsonLoader(yaml.SafeLoader):
    """Only JSON's own literals have types, much as in YAML 1.2."""

    yaml_implicit_resolvers: dict[Any, Any] = {}  # noqa: RUF012


for _tag, _pattern in {
    "bool": "true|false",
    "null": "null|~|",
    "int": r"-?(?:0|[1-9]\d*)",
    "float": r"-?(?:0|[1-9]\d*)\.\d+",
    "merge": "<<",
}.items():
    _JsonLoader.add_implicit_resolver(
        f"tag:yaml.org,2002:{_tag}", re.compile(rf"(?:{_pattern})\Z"), None
    )


def load_all(text: str, as_text: bool = False) -> list[Any]:
    """Every document. With `as_text`, `no` and `007` stay as written. Raises ValueError."""
    return _load(text, _TextLoader if as_text else _Loader)


def load_as_json(text: str) -> Any:
    """The first document. `no` and `007` stay as written, but `true` and `7` are no texts."""
    return next(iter(_load(text, _JsonLoader)), None)


def _load(text: str, loader: Any) -> list[Any]:
    text = re.sub("(?<=:)\u00a0", " ", text)  # As copied from a web page.
    try:
        _check(text)
        return list(yaml.load_all(text, loader))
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
