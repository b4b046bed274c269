"""Find held-out tasks, with their answers, in the files of a skill."""

import html
import re
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from wikiskill.core.task import Task
from wikiskill.skills.skill import Skills
from wikiskill.util.encoding import decode
from wikiskill.util.text import fold, plural

Words = tuple[str, ...]
Places = Mapping[Words, Sequence[int]]

NEAR_WORDS = 60
# An input of a word or two can meet its answer in an ordinary rule, so it needs more evidence.
SHORT_INPUT_WORDS = 2
SHORT_NEAR_WORDS = 2
FEWEST_SHORT_TASKS = 3

_UNSPACED = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff"  # Thai, Lao, Japanese and Chinese.
_WORD = re.compile(rf"[{_UNSPACED}+*/=<>^\U0001f300-\U0001faff]|[^\W_{_UNSPACED}]+")
_ESCAPE = re.compile(r"\\+(?:u([0-9a-fA-F]{4})|[ntrbf])?")
_COLUMN_NAME = re.compile(r"^[^\n:]{1,40}: ", re.M)


@dataclass(frozen=True)
class _Row:
    """A task as words: each column of its input, and its answer."""

    columns: tuple[Words, ...]
    answer: Words

    @property
    def is_short(self) -> bool:
        return sum(map(len, self.columns)) <= SHORT_INPUT_WORDS


@dataclass(slots=True)
class _Trie:
    """Phrases by their words, so that one pass over a text finds them all."""

    children: dict[str, "_Trie"] = field(default_factory=dict)
    phrase: Words = ()


def held_out_warnings(skills: Skills, tasks: Sequence[Task]) -> list[str]:
    """One for each file that holds some of these tasks near their answers. No task is quoted."""
    if not len(skills) or not tasks:
        return []
    texts = {path: _words(_text(data)) for path, data in skills.contents.items()}
    rows = _rows(tasks, {word for words in texts.values() for word in words})
    trie = _trie(phrase for row in rows for phrase in (*row.columns, row.answer))
    sharing = Counter(column for row in rows for column in row.columns)
    by_rarest_column = defaultdict(list)
    for row in rows:
        by_rarest_column[min(row.columns, key=sharing.__getitem__)].append(row)

    warnings = []
    for path, words in texts.items():
        places = _places(trie, words)
        candidates = [row for phrase in places for row in by_rarest_column.get(phrase, ())]
        found = [row for row in candidates if _is_held(row, places)]
        if len(found) >= FEWEST_SHORT_TASKS or not all(row.is_short for row in found):
            count = plural(sum(rows[row] for row in found), "held-out task")
            warnings.append(
                f"{path} holds {count} with the answers, so the scores may overstate the skill. "
                "Remove them from the skill, or move them to its evals/ folder."
            )
    return warnings


def _text(data: bytes) -> str:
    try:
        return data.decode() if b"\0" not in data else decode(data)
    except UnicodeDecodeError:
        return decode(data)


def _words(text: str) -> Words:
    """The same however the text was quoted or escaped."""
    plain = _ESCAPE.sub(lambda match: chr(int(match[1], 16)) if match[1] else " ", text)
    paired = plain.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return tuple(_WORD.findall(fold(html.unescape(paired))))


def _rows(tasks: Sequence[Task], vocabulary: set[str]) -> Counter[_Row]:
    """The tasks that could be there at all. One whose input is a label says nothing."""
    answers = {answer: _words(answer) for answer in {task.answer for task in tasks}}
    labels = set(answers.values())
    rows = Counter[_Row]()
    for task in tasks:
        # A task made of several columns names each, which a table's row does not.
        parts = _COLUMN_NAME.split(task.input)
        if parts[0] or len(parts) < 3:
            parts = [task.input]
        row = _Row(tuple(filter(None, map(_words, parts))), answers[task.answer])
        if not row.columns or not row.answer or labels.issuperset(row.columns):
            continue
        if all(vocabulary.issuperset(phrase) for phrase in (*row.columns, row.answer)):
            rows[row] += 1
    return rows


def _trie(phrases: Iterable[Words]) -> _Trie:
    root = _Trie()
    for phrase in phrases:
        node = root
        for word in phrase:
            if word not in node.children:
                node.children[word] = _Trie()
            node = node.children[word]
        node.phrase = phrase
    return root


def _places(trie: _Trie, words: Words) -> Places:
    """Where each phrase starts, in order."""
    places = defaultdict(list)
    for start in range(len(words)):
        node = trie
        for position in range(start, len(words)):
            if words[position] not in node.children:
                break
            node = node.children[words[position]]
            if node.phrase:
                places[node.phrase].append(start)
    return places


def _is_held(row: _Row, places: Places) -> bool:
    if any(phrase not in places for phrase in (*row.columns, row.answer)):
        return False
    anchor, *others = sorted(row.columns, key=lambda column: len(places[column]))
    gap = (SHORT_NEAR_WORDS if row.is_short else NEAR_WORDS) + sum(map(len, others))

    def is_beside(phrase: Words, start: int) -> bool:
        """Before or after the anchor, since an answer inside its own task gives nothing away."""
        starts = places[phrase]
        for first in (start - len(phrase) - gap, start + len(anchor)):
            index = bisect_left(starts, first)
            if index < len(starts) and starts[index] <= first + gap:
                return True
        return False

    return any(
        all(is_beside(phrase, start) for phrase in (*others, row.answer))
        for start in places[anchor]
    )
