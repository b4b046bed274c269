"""The curator for a small model: one narrow question a pattern, and code writes the page."""

import contextlib
from collections import Counter, defaultdict
from collections.abc import Sequence

from wikiskill.core.errors import ReplyError
from wikiskill.core.schema import obj, string
from wikiskill.core.trace import Trace
from wikiskill.models.structured import ask_json
from wikiskill.strategies import Findings, Turn
from wikiskill.strategies.wikiskill.sampling import sample
from wikiskill.util.bm25 import words
from wikiskill.util.hashing import digest
from wikiskill.util.text import fold, one_line, slug
from wikiskill.wiki.pages import Pattern

MOST_LABELS = 6
MOST_MISTAKES = 3
FAILURES_SHOWN = 3
TEXTS_SHOWN = 5
KEYWORD_WORDS = 3
RULE = "Rule: "


async def curate(
    turn: Turn, traces: Sequence[Trace], max_chars: int, logs: Sequence[Trace] = ()
) -> Findings:
    known = turn.wiki.patterns()
    found = []
    confusions = by_label(turn, traces)[:MOST_LABELS] if turn.labels else []
    others = logs if logs or turn.labels else sample(turn, traces)
    mistakes = [trace for trace in others if not trace.passed][:MOST_MISTAKES]
    for group in confusions:
        with contextlib.suppress(ReplyError):
            found.append(await _confusion(turn, group, known.get(label_page(group[0].expected))))
    for trace in mistakes:
        with contextlib.suppress(ReplyError):
            found.append(await _mistake(turn, trace, min(max_chars // 4, 2000)))
    if not found and (confusions or mistakes):
        raise ReplyError("none of its answers could be used")
    pages = {}
    for pattern in found:
        earlier_traces = known.get(pattern.name, pattern).traces
        page = Pattern(pattern.name, pattern.content, earlier_traces)
        pages[pattern.name] = page.citing(pattern.traces)
    failed = sum(not trace.passed for trace in traces)
    read = len({name for pattern in found for name in pattern.traces})
    note = f"To suit a small model, the curator read {read} traces, long ones cut short."
    if not logs:
        note = f"{failed} of {len(traces)} training tasks failed. {note}"
    return Findings(turn.wiki.writing(pages.values()), list(pages), note)


def label_page(label: str) -> str:
    return f"missed-{slug(label, digest(label)[:6], 50)}"


def by_label(turn: Turn, traces: Sequence[Trace]) -> list[list[Trace]]:
    """The traces of each label that has failures: failures first, worst label first."""
    groups = defaultdict(list)
    for trace in turn.random("sample").sample(list(traces), len(traces)):
        groups[fold(trace.expected)].append(trace)
    failing = []
    for group in groups.values():
        if not all(trace.passed for trace in group):
            failing.append(sorted(group, key=lambda trace: trace.passed))
    return sorted(failing, key=lambda group: -sum(not trace.passed for trace in group))


async def _confusion(turn: Turn, group: Sequence[Trace], old: Pattern | None) -> Pattern:
    label = group[0].expected
    failed = [trace for trace in group if not trace.passed]
    passed = [trace for trace in group if trace.passed]
    ordered = failed[:FAILURES_SHOWN] + passed + failed[FAILURES_SHOWN:]
    shown = ordered[:TEXTS_SHOWN]
    prompt = turn.render("wikiskill/small_confusion", texts=[one_line(t.input, 240) for t in shown])
    rule = rule_of(old) if old else ""
    if not rule:
        schema = obj(topic=string(minLength=3, maxLength=100))
        reply = await ask_json(turn.optimizer(), prompt, schema, dict)
        if keywords := _telling_words(turn, label, reply["topic"]):
            rule = f"Answer {label} for: {', '.join(keywords)}."
    instead = Counter(one_line(trace.answer, 40) for trace in failed).most_common(1)[0][0]
    problem = (
        f"{len(failed)} of {len(group)} failed in iteration {turn.number}, mostly as "
        f"{instead or 'no answer'}."
    )
    content = f"# Missed: {label}\n\n{problem}"
    if rule:
        content += f"\n\n{RULE}{rule}"
    return Pattern(label_page(label), content, tuple(t.id for t in [*shown, *failed]))


def _telling_words(turn: Turn, label: str, topic: str) -> list[str]:
    """A small model invents topics, so keep those that only this label's tasks really name."""
    own, others = [], []
    for task in turn.tasks:
        text = f" {' '.join(words(task.input))} "
        if fold(task.answer) == fold(label):
            own.append(text)
        else:
            others.append(text)
    phrases = [" ".join(words(phrase)) for phrase in topic.split(",")]
    return [
        phrase
        for phrase in dict.fromkeys(phrases)
        if 0 < len(phrase.split()) <= KEYWORD_WORDS
        and any(f" {phrase} " in text for text in own)
        and not any(f" {phrase} " in text for text in others)
    ]


async def _mistake(turn: Turn, trace: Trace, max_chars: int) -> Pattern:
    prompt = turn.render("wikiskill/small_mistake", trace=trace.render(max_chars))
    schema = obj(
        mistake=string(minLength=3, maxLength=120), rule=string(minLength=3, maxLength=160)
    )
    reply = await ask_json(turn.optimizer(), prompt, schema, dict)
    name = slug(" ".join(reply["mistake"].split()[:6]), "mistake", 48)
    content = f"# {name}\n\n{one_line(reply['mistake'])}\n\n{RULE}{one_line(reply['rule'])}"
    return Pattern(name, content, (trace.id,))


def rule_of(pattern: Pattern) -> str:
    _, found, rest = pattern.content.partition(f"\n{RULE}")
    return rest.partition("\n")[0] if found else ""
