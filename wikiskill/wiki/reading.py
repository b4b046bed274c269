"""The proposer's view of the workspace: wiki/, raw/ and skills/, and nothing else."""

import re
from collections.abc import Sequence

from wikiskill.core.errors import ReplyError
from wikiskill.core.trace import Trace
from wikiskill.util.bm25 import BM25, words
from wikiskill.util.text import clip, one_line
from wikiskill.wiki.pages import Wiki

READABLE = ("wiki", "raw", "skills")


def read_file(wiki: Wiki, path: str, traces: Sequence[Trace], limit: int) -> str:
    wanted = re.sub(r"^(?:\./|\.\./\.\./(?=raw/))", "", path.strip())
    if alias := re.fullmatch(r"(?:raw/)?traces/(.+?)(?:\.json|\.md)?", wanted):
        found = next((t for t in traces if alias[1] in (t.id, t.task)), None)
        if found := found or (
            wiki.workspace.trace(alias[1]) if re.fullmatch(r"[\w-]{1,99}", alias[1]) else None
        ):
            return found.render(limit)
    root = wiki.workspace.root
    try:
        file = (root / ("wiki" if wanted.startswith("patterns/") else "") / wanted).resolve()
        if not any(file.is_relative_to(root / folder) for folder in READABLE):
            raise ReplyError("Only wiki/, raw/ and skills/ can be read.")
        if file.is_dir():
            return (
                clip("\n".join(sorted(child.name for child in file.iterdir())), limit) or "(empty)"
            )
        if file.is_file():
            return clip(wiki.read(file.relative_to(root).as_posix()), limit)
    except (OSError, ValueError):
        pass
    raise ReplyError(f"There is no file {one_line(path, 100)}. Read a folder to list it.")


def search(wiki: Wiki, query: str, count: int = 8) -> str:
    """The best passages of the whole wiki, archive included."""
    passages = [
        (path, passage)
        for path, text in wiki.pages().items()
        for passage in re.split(r"\n(?=## Iteration |- )", text.partition("\n## Traces\n")[0])
    ]
    best = BM25(passage for _, passage in passages).top(query, count)
    return (
        "\n".join(f"{passages[i][0]}: {_excerpt(passages[i][1], query)}" for i in best)
        or "No match."
    )


def _excerpt(passage: str, query: str) -> str:
    places = [place for word in words(query) if (place := passage.casefold().find(word)) >= 0]
    return one_line(passage[max(min(places, default=0) - 80, 0) :], 300)
