"""Which tasks are copies or near-duplicates of each other.

A measure of overlap such as MinHash cannot tell: two tasks from one long template overlap more
than a short ticket and its misspelt copy. So we ask what the difference is. Candidates are found
by looking up keys, never by comparing all pairs.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import chain
from typing import NamedTuple

from wikiskill.core.checks import identifying_data
from wikiskill.core.task import Task
from wikiskill.tasks import typos
from wikiskill.tasks.disjoint_sets import DisjointSets
from wikiskill.tasks.references import without_references
from wikiskill.tasks.wording import UNSPACED, words_of
from wikiskill.tasks.wrappers import unwrapped
from wikiskill.util.hashing import digest
from wikiskill.util.memory import collector_paused
from wikiskill.util.text import label_key

WORDS_PER_TYPO = 8
MIN_SENTENCE_WORDS = 4
MAX_LOOKALIKE_ORIGINALS = 8
WORDS_PER_ADDED_WORD = 6
MAX_ADDED_WORDS = 4
MAX_ADDED_CHARS = 4
"""How long one added word may be in a script without spaces."""
MIN_AGREEMENT = 0.8
"""The share of a sentence's tasks that must have one answer, or else its reference decides it."""

_NUMBER = re.compile(r"\d+")
_Key = tuple[str, str, str]
"""A task's input, its answer, and a digest of its files and data."""


class _Text(NamedTuple):
    """One wording of a task, as its words, those without spaces, its numbers and as written."""

    position: int
    words: tuple[str, ...]
    letters: str
    numbers: str
    input: str


def originals(tasks: Sequence[Task]) -> list[int]:
    """For each task, the position of the task that stands for it and all its variants."""
    keys = [(task.input, task.answer, context_of(task)) for task in tasks]
    family = _families(frozenset(keys))
    first: dict[int, int] = {}
    return [first.setdefault(family[key], position) for position, key in enumerate(keys)]


def context_of(task: Task) -> str:
    """What a task holds besides its text and its answer."""
    data = identifying_data(task)
    return digest(task.stored, data) if task.files or task.hidden or data else ""


@lru_cache(maxsize=1)  # The split, the audit and the verdict ask about the same tasks.
@collector_paused()
def _families(distinct: frozenset[_Key]) -> dict[_Key, int]:
    keys = sorted(distinct)
    sets = DisjointSets[int]()
    first: dict[tuple[str, ...], int] = {}
    # A typo or one more word may be the whole point of a task. It is not if the answer is the same.
    blocks: dict[tuple[str, ...], dict[tuple[str, ...], _Text]] = defaultdict(dict)
    labels = {answer: label_key(answer) for answer in {key[1] for key in keys}}
    written = [_text(position, key[0]) for position, key in enumerate(keys)]
    for text, (_, _, context) in zip(written, keys, strict=True):
        same = first.setdefault((context, text.numbers, text.letters), text.position)
        sets.join(same, text.position)
    for text in chain(written, _messages(written, keys, labels)):
        _, answer, context = keys[text.position]
        block = blocks[labels[answer], context, text.numbers]
        sets.join(block.setdefault(text.words, text).position, text.position)
    crowded = [(key[0], list(block.values())) for key, block in blocks.items() if len(block) > 1]
    counts = Counter(chain.from_iterable(text.words for _, texts in crowded for text in texts))
    lookalikes = typos.lookalikes(counts)
    for answer, texts in crowded:
        pairs = _misspelt(texts, lookalikes, counts)
        if answer:
            pairs += _lengthened(texts)
        for original, variant in pairs:
            sets.join(original, variant)
    return {key: sets.find(position) for position, key in enumerate(keys)}


def _text(position: int, text: str) -> _Text:
    words = tuple(words_of(text))
    letters = "".join(words)
    numbers = "" if letters.isalpha() else " ".join(_NUMBER.findall(" ".join(words)))
    return _Text(position, words, letters, numbers, text)


def _messages(
    written: Sequence[_Text], keys: Sequence[_Key], labels: dict[str, str]
) -> Iterator[_Text]:
    """Further wordings: without a wrapper, and without references that leave the answer alone."""
    sentences: dict[tuple[str, str], list[_Text]] = defaultdict(list)
    for text, (_, answer, context) in zip(written, keys, strict=True):
        message = unwrapped(text.input, text.words)
        if message != text.input:
            yield _text(text.position, message)
        if not answer or (not text.numbers and "@" not in message):
            continue
        if (bare := without_references(message)) != message:
            sentence = _text(text.position, unwrapped(bare, text.words))
            sentences[context, sentence.letters].append(sentence)
    for texts in sentences.values():
        answers = Counter(labels[keys[text.position][1]] for text in texts)
        if max(answers.values()) >= MIN_AGREEMENT * len(texts):
            yield from texts


def joined(tasks: Sequence[Task], original: Sequence[int]) -> list[int]:
    """A number for each task, shared by the tasks that an original or a `group` links."""
    sets = DisjointSets[int]()
    first: dict[str, int] = {}
    for task, number in zip(tasks, original, strict=True):
        if task.group:
            sets.join(first.setdefault(task.group, number), number)
    return [sets.find(number) for number in original]


def _misspelt(
    texts: Sequence[_Text], lookalikes: dict[str, str], counts: Counter[str]
) -> list[tuple[int, int]]:
    """Each variant is compared with its original, so small steps cannot add up to a long way."""
    buckets: dict[tuple[str, ...], list[_Text]] = defaultdict(list)
    for text in texts:
        buckets[tuple(map(lookalikes.get, text.words, text.words))].append(text)
    pairs = []
    for bucket in buckets.values():
        if len(bucket) == 1:
            continue
        usual = Counter(chain.from_iterable(text.words for text in bucket))
        rest = sorted(bucket, key=lambda text: _commonness(text, usual, counts))
        found = []
        for _ in range(MAX_LOOKALIKE_ORIGINALS):
            if not rest:
                break
            original = rest.pop()
            others = []
            for text in rest:
                if _differs_by_typos(original, text, counts):
                    found.append((original.position, text.position))
                else:
                    others.append(text)
            rest = others
        if len(rest) <= len(found):  # Otherwise it is a template, filled with similar codes.
            pairs += found
    return pairs


def _commonness(
    text: _Text, usual: Counter[str], counts: Counter[str]
) -> tuple[int, int, tuple[str, ...]]:
    return (
        sum(map(usual.__getitem__, text.words)),
        sum(map(counts.__getitem__, text.words)),
        text.words,
    )


def _differs_by_typos(one: _Text, other: _Text, counts: Counter[str]) -> bool:
    changed = [(a, b) for a, b in zip(one.words, other.words, strict=True) if a != b]
    if len(changed) > 2 + len(one.words) // WORDS_PER_TYPO or 2 * len(changed) > len(one.words) + 1:
        return False
    for a, b in changed:
        if not typos.is_typo(a, b, in_sentence=len(one.words) >= MIN_SENTENCE_WORDS):
            return False
        # A replaced letter often makes another word: Iran and Iraq, card and cart.
        if len(a) == len(b) and sorted(a) != sorted(b):
            are_names = _is_name(a, one) and _is_name(b, other)
            rarer, commoner = sorted((counts[a], counts[b]))
            are_both_usual = len(a) < 6 and rarer >= 3 and commoner < 3 * rarer
            if are_names or are_both_usual:
                return False
    return True


def _is_name(word: str, text: _Text) -> bool:
    spellings = {word.title(), word.upper()} - {word}
    return any(f" {spelling}" in text.input for spelling in spellings)


def _lengthened(texts: Sequence[_Text]) -> list[tuple[int, int]]:
    """Texts that are another with a little more at its start or its end, in a single step."""
    bases: dict[str, int] = {}
    pairs = []
    for text in sorted(texts, key=lambda text: len(text.letters)):
        for shorter, added in _cuts(text):
            if shorter in bases and not any(map(typos.is_decisive, added)):
                pairs.append((bases[shorter], text.position))
                break
        else:
            bases[text.letters] = text.position
    return pairs


def _cuts(text: _Text) -> Iterator[tuple[str, Sequence[str]]]:
    """The text's letters without a few words at one end, and those words."""
    parts: Sequence[str] = text.words
    if not text.letters.isascii() and UNSPACED.search(text.letters):
        parts = text.letters
        most = min(MAX_ADDED_CHARS, len(parts) // 3)
    elif len(parts) > 2:
        most = min(MAX_ADDED_WORDS, max(1, len(parts) // WORDS_PER_ADDED_WORD))
    else:
        return
    head = 0
    tail = 0
    for size in range(1, most + 1):
        head += len(parts[size - 1])
        tail += len(parts[-size])
        yield text.letters[:-tail], parts[-size:]
        yield text.letters[head:], parts[:size]
