"""Which label a reply gives."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

import regex

from wikiskill.core.task import Task
from wikiskill.core.trace import Grade
from wikiskill.graders import cues
from wikiskill.graders.base import TextGrader, verdict
from wikiskill.graders.mentions import Mention, ending, hedged
from wikiskill.graders.stated import readings
from wikiskill.graders.words import WORD, exact_fold, fold_lines

# As a label, each of these must stand apart: "no idea" and "a quick check" give none.
_ORDINARY_WORD = regex.compile(r"\p{Latin}|no|non|none|other|others|not|one|all|both|是|不|否|对")
_AS_A_NAME = regex.compile(
    rf" ?(?:{cues.OR}|{cues.AND}|(?:is|fits|seems|it|it's|i|they|he|she|there|this|that"
    r"|category|label|class)\b|的[.,\u3002])"
)
_IDIOM = ending(r"\b(?:each|the|some|any|an|no) ")
_CALLED_RIGHT = regex.compile(
    r"\)? (?:is|seems|fits) (?:the )?(?:correct|right|best|answer|most likely)\b"
)
_PART_OF_A_NAME = regex.compile(r"[^\W_]_+[^\W_]")
_AFTER_A_PROMPT = ending(r"[:?] ?\(?")
_PREDICATE = ending(rf"\b(?:it's|is|as|under|but)(?: {cues.FILLER}){{0,3}} \(?")
_BECAUSE = regex.compile(rf",? ?{cues.BECAUSE}")


def key_of(label: str) -> str:
    return exact_fold(label).removesuffix(".")


class LabelIndex:
    """A set's labels, arranged so that finding them takes one pass over a reply."""

    def __init__(self, labels: Sequence[str]) -> None:
        self.keys = {key_of(label) for label in labels}
        self._by_words: dict[tuple[str, ...], list[str]] = defaultdict(list)
        self._lengths: dict[str, set[int]] = defaultdict(set)
        for key in sorted(self.keys, key=lambda key: (-len(key), key)):
            if words := tuple(WORD.findall(key)):
                self._by_words[words].append(key)
                self._lengths[words[0]].add(len(words))

    def given(self, reply: str) -> set[str]:
        """The keys of the labels that a reply gives as its answer: several, if it hedges."""
        if key_of(reply) in self.keys:
            return {key_of(reply)}
        mentions = self.mentions(fold_lines(reply))
        if mentions:
            return _chosen(mentions)
        # A label with no letters, such as ">=", is found only where it is the whole answer.
        return set([key for key in map(key_of, readings(reply)) if key in self.keys][:1])

    def mentions(self, text: str) -> list[Mention[str]]:
        return [mention for mention in self._occurrences(text) if _is_used_as_label(mention)]

    def _occurrences(self, text: str) -> Iterator[Mention[str]]:
        """Where labels overlap, the longest is meant."""
        found = list(WORD.finditer(text))
        words = [word[0] for word in found]
        covered = 0
        for first, word in enumerate(words):
            if first < covered or word not in self._lengths:
                continue
            for length in sorted(self._lengths[word], reverse=True):
                phrase = tuple(words[first : first + length])
                if keys := self._by_words.get(phrase):
                    covered = first + len(phrase)
                    start, end = found[first].start(), found[covered - 1].end()
                    if len(keys) > 1:  # They differ only in their signs, as <5 and >5 do.
                        keys = [key for key in keys if key in text[max(start - 3, 0) : end + 3]]
                    if keys:
                        yield Mention(keys[0], text, start, end)
                    break


@lru_cache(maxsize=16)
def index_of(labels: tuple[str, ...]) -> LabelIndex:
    return LabelIndex(labels)


def index_with(labels: Sequence[str], expected: str) -> LabelIndex:
    index = index_of(tuple(labels))
    return index if key_of(expected) in index.keys else index_of((*labels, expected))


def _is_used_as_label(mention: Mention[str]) -> bool:
    text, start, end = mention.text, mention.start, mention.end
    edges = (text[max(start - 2, 0) : start + 1], text[end - 1 : end + 2])
    if any(_PART_OF_A_NAME.match(edge) for edge in edges):
        return False
    if not _ORDINARY_WORD.fullmatch(text[start:end]):
        return True
    if regex.search(r"\w['.-]\w", edges[0]) or regex.match(r"\w['.-]\w", edges[1]):
        return False  # As in "I'd", "e.g." and "no-one".
    if mention.is_bold:
        return True
    if end - start == 1 and text[start].isascii() and text[start] not in "ai":
        return True
    if _IDIOM.match(mention.before) and not mention.after.startswith((" category", " label")):
        return False
    return mention.ends_clause or bool(_AS_A_NAME.match(mention.after))


def _chosen(mentions: Sequence[Mention[str]]) -> set[str]:
    offered = [m for m in mentions if not (m.is_denied or m.is_condition)]
    chosen = _most_prominent(offered)
    if not chosen:
        return set()
    later = [m for m in offered if m.start > chosen[-1].start]
    if corrections := [m for m in later if m.is_correction and m.ends_clause]:
        chosen = corrections[-1:]
    hedges = hedged(mentions)
    if any(m.start in hedges for m in chosen):
        # "Not A or B" offers neither, so the denied ones count too.
        return {m.value for m in mentions if m.start in hedges}
    guesses = [m for m in later if m.start > chosen[-1].start and _is_another_guess(m)]
    return {m.value for m in (*chosen, *(guess for guess in guesses if guess.ends_clause))}


def _is_another_guess(mention: Mention[str]) -> bool:
    is_sentence = mention.before.endswith(". ") and mention.after[:1] in ("", ".")
    return is_sentence or mention.is_second_guess


def _most_prominent(offered: Sequence[Mention[str]]) -> Sequence[Mention[str]]:
    """The mentions that are presented as the answer, by the clearest sign that any has."""
    if stated := [m for m in offered if m.is_answer]:
        return [m for m in stated if m.ends_clause][-1:] or stated[-1:]
    if fields := [m for m in offered if m.is_field and m.ends_line]:
        return fields
    if alone := [m for m in offered if m.starts_line and m.ends_line]:
        closing = [m for m in offered[-1:] if m.ends_reply and m.is_conclusion]
        return closing or alone
    if named := [m for m in offered if _CALLED_RIGHT.match(m.after)]:
        return named
    if closing := [
        m
        for m in offered[-1:]
        if m.ends_reply and (m.is_conclusion or m.is_field or _AFTER_A_PROMPT.match(m.before))
    ]:
        return closing
    if headings := [m for m in offered if m.starts_line and m.ends_clause]:
        return headings
    return (
        [m for m in offered if m.is_field]
        or [m for m in offered if m.is_bold]
        or [m for m in offered if m.is_conclusion and m.ends_clause]
        or [m for m in offered if _PREDICATE.match(m.before) and m.ends_clause]
        or [m for m in offered[:1] if _BECAUSE.match(m.after)]
        or offered
    )


@dataclass
class Label(TextGrader):
    """Passes an answer that names the expected label out of `labels`."""

    labels: Sequence[str]

    def judge(self, task: Task, answer: str) -> Grade:
        """The reply may decorate its label or explain it, but not offer several."""
        given = index_with(self.labels, task.answer).given(answer)
        if len(given) > 1:
            return verdict(False, task, answer, "one label only, ")
        return verdict(given == {key_of(task.answer)}, task, answer)
