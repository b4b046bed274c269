"""What people call the columns of a task file. Earlier groups win over later ones."""

import re

NAMES = {
    "input": (
        "input",
        "question prompt problem query task",
        "text message ticket body utterance sentence content request description review email",
        "instruction",
    ),
    "answer": (
        "answer expected gold target groundtruth truth reference",
        "label output",
        "category intent class team queue department solution response sentiment",
    ),
    "id": ("id", "uid uuid key taskid ticketid questionid"),
    "split": ("split",),
    "files": ("files file attachments attachment",),
    "group": ("splitgroup",),
}
_CONTEXT = re.compile(
    r"(?:instruction|context|passage|paragraph|article|document|story|background|premise|hypothesis"
    r"|systemprompt|(?:answer|multiple)?(?:choice|option)|candidate|alternative)s?"
    r"|(?:choice|option|ending|context|passage)(?:[a-j]|\d+)|op[a-e]"
)
_QUALIFIER = re.compile(
    r"^(?:expected|correct|gold|right|final|customer|user|ticket|assigned)|text$"
)
_KNOWN = {name for groups in NAMES.values() for group in groups for name in group.split()}


def plain(column: str) -> str:
    return re.sub(r"[\W_]+", "", column.casefold())


def is_known(column: str) -> bool:
    return len(column) < 40 and bool(_forms(column) & _KNOWN)


def candidates(role: str, columns: list[str]) -> list[str]:
    for group in NAMES[role]:
        if found := [column for column in columns if _forms(column) & set(group.split())]:
            return found
    return []


def context_columns(columns: list[str]) -> list[str]:
    """Those that a question cannot be answered without: an instruction, a passage, the choices."""
    letters = {plain(column) for column in columns} & set("abcdefghij")
    if not letters >= {"a", "b"}:
        letters = set()
    return [c for c in columns if plain(c) in letters or _CONTEXT.fullmatch(plain(c))]


def _forms(column: str) -> set[str]:
    return {plain(column), _QUALIFIER.sub("", plain(column), count=1)}
