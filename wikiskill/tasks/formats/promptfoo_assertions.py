"""promptfoo's assertions as checks."""

import re
from collections.abc import Mapping
from typing import Any

from wikiskill.core.checks import Check, CheckKind
from wikiskill.tasks.formats.case import Case, listed, number
from wikiskill.tasks.formats.patterns import from_javascript
from wikiskill.tasks.table import cell_text

_KINDS: dict[str, CheckKind] = {
    **dict.fromkeys(("contains", "icontains", "contains-any", "icontains-any"), "contains"),
    **dict.fromkeys(("contains-all", "icontains-all"), "contains-all"),
    **dict.fromkeys(("llm-rubric", "model-graded-closedqa", "factuality"), "judge"),
    "equals": "equals",
    "starts-with": "starts-with",
    "regex": "regex",
    "is-json": "is-json",
    "contains-json": "contains-json",
}
_OTHER_TYPES = (
    "answer-relevance bleu classifier contains-html contains-sql contains-xml context-faithfulness "
    "context-recall context-relevance conversation-relevance cost finish-reason g-eval gleu "
    "guardrails is-html is-refusal is-sql is-valid-function-call is-valid-openai-function-call "
    "is-valid-openai-tools-call is-xml javascript latency levenshtein max-score meteor "
    "model-graded-factuality moderation perplexity perplexity-score pi python rouge-n ruby "
    "search-rubric select-best similar skill-used tool-call-f1 trace-error-spans trace-span-count "
    "trace-span-duration trajectory webhook word-count"
)
_ALIASES = {"grade": "llm-rubric", "fn": "javascript", "eval": "javascript"}
_CELL = re.compile(r"(not-)?([a-z][a-z0-9-]*)(?:\([\d.]+\))?(?::(.*))?", re.DOTALL)
_LIST_ITEM = re.compile(r'\s*"((?:[^"\\]|\\.|"")*)"\s*(?:,|$)|([^,]+)')


def from_cell(cell: str) -> dict[str, Any]:
    """`[not-]TYPE[(threshold)][:value]`, or else a text that the reply has to equal."""
    match = _CELL.fullmatch(cell)
    negation, kind, value = match.groups("") if match else ("", "", "")
    if value:
        kind = _ALIASES.get(kind, kind)
    if kind not in _KINDS and kind not in _OTHER_TYPES.split():
        return {"type": "equals", "value": cell}
    return {"type": negation + kind, "value": value.strip()}


def add_check(assertion: Mapping[str, Any], case: Case) -> None:
    """Its value has its variables filled in already."""
    written = cell_text(assertion.get("type"))
    name, value = written.removeprefix("not-"), assertion.get("value")
    kind = _KINDS.get(name)
    if kind is None:
        case.ignored.append(f"a `{written or 'typeless'}` assertion")
        return
    if assertion.get("transform"):
        case.ignored.append("an assertion with a `transform`")
        return
    if isinstance(value, dict) and kind in ("equals", "is-json", "contains-json"):
        values = [cell_text(value)]
    elif name.endswith(("-all", "-any")) and isinstance(value, str):
        values = [_unquoted(*groups) for groups in _LIST_ITEM.findall(value)]
    elif isinstance(value, list) and kind == "equals":
        values = [cell_text(value)]
    else:
        values = [item if isinstance(item, str) else cell_text(item) for item in listed(value)]
    values = [item for item in values if item]
    if kind in ("is-json", "contains-json"):
        if values:
            case.ignored.append(f"the schema of an `{name}` assertion")
        values = []
    elif not values:
        raise ValueError(f"the `{written}` assertion in {case.place} has no value. Give it one")
    elif kind == "regex":
        values = [from_javascript(values[0], "", case.place)]
    elif name == "factuality":
        values = [f"It is factually consistent with this: {values[0]}"]
    elif kind == "equals":
        if name == written:
            case.answers = values
        if isinstance(value, dict | list):
            kind = "equals-json"
    weight = number(assertion.get("weight"), f"a weight in {case.place}")
    case.checks.append(
        Check(
            kind=kind,
            values=values,
            negated=name != written,
            ignore_case=name.startswith("icontains"),
            weight=1 if weight is None else weight,
        )
    )


def _unquoted(quoted: str, bare: str) -> str:
    return re.sub(r'\\(["\\])|"(")', r"\1\2", quoted) if quoted else bare.strip()
