"""Keep the active wiki under its budget. Nothing is deleted; it moves to wiki/archive/."""

import re
from collections.abc import Mapping

from wikiskill.core.record import Files
from wikiskill.util.bm25 import words
from wikiskill.util.text import one_line, plural
from wikiskill.wiki.pages import (
    EMPTY_WIKI,
    IMPACT,
    INDEX,
    LOG,
    Pattern,
    Wiki,
    complete_index,
    index_lines,
    link,
    relinked,
)

DUPLICATE_FROM = 0.8
OLD_REJECTIONS = "wiki/archive/_proposals.md"


def size(wiki: Wiki) -> int:
    pages = sum(len(pattern.page) for pattern in wiki.patterns().values())
    return pages + sum(len(wiki.read(path)) for path in EMPTY_WIKI)


def compacting(wiki: Wiki, budget: int) -> tuple[Files, str]:
    """Files and a commit message. It aims at half the budget, so that it is rarely due."""
    patterns, merged = _merge_duplicates(wiki.patterns())
    stale = _stale(wiki, patterns, chars_left=budget * 3 // 10)
    active = {name: pattern for name, pattern in patterns.items() if name not in stale}
    retired = [patterns[name] for name in stale] + [pattern for pattern, _ in merged]

    pages = wiki.pages()
    changed = {pattern.path: pattern.page for pattern in active.values()}
    moves = {pattern.path: f"wiki/archive/{pattern.name}.md" for pattern in retired}
    archived = wiki.patterns("archive") if retired else {}
    notes = {p.name: f"\n\nMerged into {link(p.path, into.path)}." for p, into in merged}
    for pattern in retired:
        earlier = archived.get(pattern.name, Pattern(pattern.name, ""))
        content = f"{pattern.content}{notes.get(pattern.name, '')}\n\n{earlier.content}"
        changed[pattern.path] = (
            Pattern(pattern.name, content, earlier.traces).citing(pattern.traces).page
        )
    changed[INDEX] = complete_index("", active, index_lines(wiki.read(INDEX)))
    changed |= _condensed_log(wiki, budget // 16) | _condensed_impact(wiki, budget // 10)

    files: dict[str, str | None] = dict.fromkeys(moves)
    for path, text in (pages | changed).items():
        if path not in moves.values():
            new_path = moves.get(path, path)
            mentions = any(f"{pattern.name}.md" in text for pattern in retired) or path in moves
            new_text = text
            if mentions:
                new_text = relinked(text, path, new_path, lambda target: moves.get(target, target))
            if new_text != pages.get(new_path):
                files[new_path] = new_text
    done = f"merged {plural(len(merged), 'duplicate')}, archived {plural(len(stale), 'pattern')}"
    return files, f"Compact the wiki: {done}"


def _merge_duplicates(
    patterns: Mapping[str, Pattern],
) -> tuple[dict[str, Pattern], list[tuple[Pattern, Pattern]]]:
    kept: dict[str, Pattern] = {}
    merged = []
    vocabulary = {n: set(words(re.sub(r"(?m)^#.*", "", p.content))) for n, p in patterns.items()}
    for name, pattern in patterns.items():
        own = vocabulary[name]
        for other in kept:
            if len(own & vocabulary[other]) > DUPLICATE_FROM * len(own | vocabulary[other]):
                kept[other] = kept[other].citing(pattern.traces)
                merged.append((pattern, kept[other]))
                break
        else:
            kept[name] = pattern
    return kept, merged


def _stale(wiki: Wiki, patterns: Mapping[str, Pattern], chars_left: int) -> list[str]:
    """The patterns that do not fit once the most recently touched ones are in."""
    touched = {name: s.iteration for s in wiki.workspace.curations() for name in s.patterns}
    stale = []
    for name in sorted(patterns, key=lambda name: -touched.get(name, 0)):
        chars_left -= len(patterns[name].page) + len(patterns[name].summary)
        if chars_left < 0:
            stale.append(name)
    return stale


def _split_recent(page: str, chars_left: int) -> tuple[list[str], str]:
    """The old entries, and the text of the newest ones that fit."""
    entries = re.split(r"(?m)^(?=## Iteration )", page)[1:]
    recent = ""
    while entries and len(entries[-1]) + len(recent) <= chars_left:
        recent = entries.pop() + recent
    return entries, recent


def _condensed_log(wiki: Wiki, chars_left: int) -> dict[str, str]:
    old, recent = _split_recent(wiki.read(LOG), chars_left)
    if not old:
        return {}
    number = len(wiki.workspace.glob("wiki/archive/_log-*.md")) + 1
    path = f"wiki/archive/_log-{number:03}.md"
    head = relinked(wiki.read(LOG).removesuffix(recent), LOG, path, str)
    return {path: head, LOG: f"{EMPTY_WIKI[LOG]}\n{link(LOG, path, 'Earlier entries')}\n\n{recent}"}


def _condensed_impact(wiki: Wiki, chars_left: int) -> dict[str, str]:
    """An old proposal shrinks to one line, which still links to its whole page."""
    old, recent = _split_recent(wiki.read(IMPACT), chars_left)
    if not old:
        return {}
    lines = "".join(f"- {one_line(entry[3:].partition('```')[0], 600)}\n" for entry in old)
    earlier = wiki.read(OLD_REJECTIONS) or "# Earlier proposals\n\n"
    pointer = link(IMPACT, OLD_REJECTIONS, "Earlier proposals")
    return {
        OLD_REJECTIONS: earlier + relinked(lines, IMPACT, OLD_REJECTIONS, str),
        IMPACT: f"{EMPTY_WIKI[IMPACT]}\n{pointer}\n\n{recent}",
    }
