"""Find the answer that a reply states, apart from what it says around it."""

from collections.abc import Iterator

import regex

from wikiskill.graders import cues
from wikiskill.graders.markup import without_outer_mark

_MAX_LAYERS = 8
_OPENING_TAG = regex.compile(r"(?ri)<(?:final[_-])?answer>")
_CLOSING_TAG = regex.compile(r"(?i)</(?:final[_-])?answer>")
_CUE = regex.compile(
    rf"(?i){cues.NOT_MEANT}"
    rf"(?:{cues.ANSWER}(?: final| correcta| correcte)?[*_]{{0,2}} ?"
    rf"(?:{cues.IS}[*_]{{0,2}} ?[:\uff1a]?|[:\uff1a])"
    rf"|(?<=^|\n)#{{1,6}} (?:final )?answer(?=\n))(?:[*_]{{1,2}}(?=\s))?"
)
_BOXED = regex.compile(r"\\boxed\{((?:[^{}]|\{(?:[^{}]|\{[^{}]*+\})*+\})*+)\}")
_EXPLANATION = regex.compile(
    r"\n[ \t]*+\n|\n(?=[*_]*+\p{L}++[*_]*+:|\p{Lu}\p{Ll}*+ [^\n]*\.(?:\n|$))"
    r"|,? (?:because|since)\b|(?<=[^\s.]{3}\.) (?=\p{Lu}\p{Ll}*+ \p{Ll}++ )"
)
_SECOND_THOUGHT = regex.compile(
    rf"(?i)^\W*+or\b|{cues.CORRECTION}|\b(?:could|might|may) (?:also )?be\b|\b(?:maybe|perhaps)\b"
)


def final_answer(reply: str) -> str:
    """What is inside the last `<answer>` tag, or else the reply after any `<think>` block."""
    if opening := _OPENING_TAG.search(reply):
        return _CLOSING_TAG.split(reply[opening.end() :], maxsplit=1)[0].strip()
    if reply.lstrip().startswith("<think>"):
        return reply.rpartition("</think>")[2].strip()
    return reply.strip()


def readings(reply: str) -> Iterator[str]:
    """The reply, then what is left as each layer of markup or of "Answer:" is taken off."""
    layers = list(_layers(reply.strip()))
    yield from layers
    if not _CUE.search(reply):
        boxed = set(_BOXED.findall(reply))
        if len(boxed) == 1:
            yield from _layers(boxed.pop().strip())
        return
    for text in dict.fromkeys((layers[0], layers[-1])):
        if cues_found := list(_CUE.finditer(text)):
            yield from _after_cue(text[cues_found[-1].end() :].strip())


def _after_cue(text: str) -> Iterator[str]:
    yield from _layers(text)
    explanation = _EXPLANATION.search(text)
    if explanation and not _SECOND_THOUGHT.search(text[explanation.start() :]):
        text = text[: explanation.start()].strip()
        yield from _layers(text)
    if text.count("**") == 1:  # The bold began before the cue.
        yield from _layers(text.replace("**", ""))


def _layers(text: str) -> Iterator[str]:
    for _ in range(_MAX_LAYERS):
        yield text
        inner = without_outer_mark(text)
        if inner == text:
            return
        text = inner
