import itertools

import pytest

from wikiskill.core.task import Task
from wikiskill.tasks.audit import audit
from wikiskill.tasks.duplicates import originals
from wikiskill.tasks.independence import Units, evidence_units
from wikiskill.tasks.reader import TaskSource
from wikiskill.tasks.splits import split_tasks

PREAMBLE = "Read the policy below and answer as briefly as you can. " * 30
TICKETS = [
    f"My {thing} {fault}"
    for thing in ("card", "invoice", "password", "parcel", "laptop")
    for fault in ("is missing", "looks wrong", "was stolen", "never arrived")
]


def tasks_of(texts, prefix="", **fields):
    return [Task(id=f"{prefix}{n}", input=t, answer="a", **fields) for n, t in enumerate(texts)]


def places(splits):
    return {task.id: split for split in splits for task in splits[split]}


@pytest.mark.parametrize(
    "texts",
    [
        ["Refund", "refund!", "Hi, refund pls", "REFUND... thanks :)"],
        ["I can't log in", "i cant log-in", "I can't login, thank you", "Hey - I can't log in"],
        [
            "card declined",
            "crad declined",
            "card declned",
            "Hello, card declinedd!",
            "cart declined",
        ],
        [
            "Order 12 is late",
            "Order 12 is late, mate",
            "order 12 is ltae.",
            "Please order 12 is late",
        ],
        ["Where is the parcel that I ordered", "Wehre is teh parcel that I ordered"],
        [
            "我的银行卡丢了怎么办",
            "你好\uff0c我的银行卡丢了\uff0c怎么办\uff1f谢谢",
            "我的银航卡丢了怎么办",
        ],
        ["パスワードを忘れました", "パスワードを忘れました。お願いします", "パスワドを忘れました"],
        ["บัตรของฉันหาย", "บัตรของฉันหายครับ", "บัตรของฉนหาย!"],
        [PREAMBLE + "Is the parcel late?", PREAMBLE + "is the parcle late"],
    ],
)
def test_variants_are_one_task(texts):
    assert len(set(originals(tasks_of(texts)))) == 1


@pytest.mark.parametrize(
    "texts",
    [
        ["Ticket 12 is about a crash", "Ticket 16 is about a crash", "Ticket 1 2 is about a crash"],
        ["What is 12+7?", "What is 12-7?", "What is -12-7?", "What is 12 7?", "What is 1.2+7?"],
        [f"The capital of {land}" for land in ("France", "Spain", "Iran", "Iraq")],
        [PREAMBLE + "Is the parcel late?", PREAMBLE + "Is the invoice late?"],
        ["it costs sixty", "it costs sixth", "it costs sixty one", "it costs sixteen"],
        ["it is working", "it is not working", "it is working not"],
        ["if a != b", "if a = b", "if a == b", "( [ ]", "[ ( )"],
        ["I can log in", "I can't log in"],
        ["Send 5 USD to my account", "Send 5 USH to my account"],
        ["Plan A failed", "Plan B failed"],
        ["我想查询北京的天气", "我想查询上海的天气", "我想预订三张火车票", "我想预订五张火车票"],
        ["Hi", "Thanks", "?"],
    ],
)
def test_tasks_from_one_template_stay_separate(texts):
    assert len(set(originals(tasks_of(texts)))) == len(texts)


def test_other_files_data_or_answers_make_another_task():
    tasks = [
        Task(id="1", input="Sum the card", answer="1"),
        Task(id="2", input="Sum the card", answer="1", files={"a": "tasks/files/a"}),
        Task(id="3", input="Sum the card", answer="1", data={"a": 1}),
        Task(id="4", input="Sum the cards", answer="2"),
    ]
    assert len(set(originals(tasks))) == 4


def test_small_steps_do_not_chain():
    for texts in (
        [f"Open the {'x' * size} file" for size in range(3, 15)],
        ["Open the file" + " again" * size for size in range(12)],
    ):
        assert len(set(originals(tasks_of(texts)))) >= 4
    codes = [f"Order {''.join(code)} is late" for code in itertools.product("bcdfgh", repeat=4)]
    assert len(set(originals(tasks_of(codes)))) == len(codes)


def test_variants_share_a_split_and_new_ones_join_the_old():
    old = tasks_of([text + end for text in TICKETS for end in ("", ".", "!", " pls")])
    before = split_tasks(TaskSource(old), 0, {})
    assert "60 near-duplicates, each in its original's split." in audit(before)
    new = tasks_of([f"Hi, {text}, thanks" for text in TICKETS], "new")
    for tasks in (old + new, new):
        after = places(split_tasks(TaskSource(tasks), 1, before))
        for n in range(len(TICKETS)):
            assert {places(before)[str(4 * n + k)] for k in range(4)} == {after[f"new{n}"]}


def test_a_duplicate_joins_its_groups():
    tasks = [
        Task(
            id=f"{n}{side}{k}", input=f"Shared {n}" if k else f"Own {n} {side}", group=f"{n}{side}"
        )
        for n, side, k in itertools.product(range(9), "ab", range(2))
    ]
    placed = places(split_tasks(TaskSource(tasks), 0, {}))
    assert all(placed[f"{n}a0"] == placed[f"{n}b0"] for n in range(9))


def test_given_and_frozen_splits_stand_with_a_warning():
    train = tasks_of(TICKETS)
    test = tasks_of([f"{text} pls" for text in TICKETS[:5]], "test")
    given = {task.id: "train" for task in train} | {task.id: "test" for task in test}
    splits = split_tasks(TaskSource(train + test, given), 0, {})
    assert {task.id for task in splits["test"]} == {task.id for task in test}
    assert any(note.startswith("Warning: 5 tasks with copies") for note in audit(splits))
    assert places(split_tasks(TaskSource(train + test), 0, splits)) == places(splits)


def test_evidence_counts_variants_and_groups_once_and_leaks_not_at_all():
    tasks = [
        *tasks_of(["Card lost", "card lost!", "Parcel late pls"]),
        *tasks_of(["One", "Two"], "g", group="g"),
        *tasks_of(["Three"], "h", group="h"),
    ]
    seen = tasks_of(["Parcel late", "Four"], "seen", group="h")
    assert evidence_units(tasks, seen) == Units([["0", "1"], ["g0", "g1"]], ["2", "h0"])


TICKET = "My card was charged twice for one purchase"
HEADS = ["", "Hi team, ", "FW: RE: ", "Dear Mr. Smith,\n\n", "[EXTERNAL] Re: ", "[Ticket #8841] "]
TAILS = [
    " Thanks, Bob",
    ". thanks, bob",
    " Sent from my iPhone",
    " order #4821",
    " order #9377 Thanks, Ann Lee",
    " Cheers, Ann (ref: AB-20931)",
    ". Best, Ann Lee, Head of Sales, +1 555 0100",
    "\n\nKind regards,\nAnn Lee\nsales manager\n\nSent from my Galaxy S21",
    " -- Bob",
    " ann@example.com",
]


@pytest.mark.parametrize("head", HEADS)
@pytest.mark.parametrize("tail", TAILS)
def test_a_wrapped_ticket_is_the_ticket(head, tail):
    wrapped = head + TICKET + tail
    for other in (TICKET, TICKET.replace("charged", "chraged"), f"Hello Eve, {TICKET} order #1002"):
        assert originals(tasks_of([wrapped, other])) == [0, 0]
    assert originals(tasks_of([wrapped, f"{head}My parcel went to another town{tail}"])) == [0, 1]
    assert originals([*tasks_of([wrapped]), Task(id="b", input=TICKET, answer="b")]) == [0, 1]


@pytest.mark.parametrize(
    "references",
    [
        ("#48213", "#517"),
        ("order 4821", "order 93770"),
        ("ORD-4821", "1Z999AA10123456784"),
        ("48213377", "90017265"),
        ("2024-03-01", "3 March 2025"),
        ("ann@example.com", "bob.lee@example.org"),
    ],
)
def test_a_reference_counts_only_if_it_decides_the_answer(references):
    texts = [f"The refund for {reference} never arrived" for reference in references]
    assert originals(tasks_of(texts)) == [0, 0]
    decided = Task(id="b", input=texts[0].replace("The", "the") + " Thanks, Bob", answer="b")
    assert originals([*tasks_of(texts), decided]) == [0, 1, 2]


@pytest.mark.parametrize(
    "texts",
    [
        [f"Ticket {n} is about a crash" for n in (12, 1200, 1600, 48213, 48214)],
        ["Is 123456 + 654321 odd?", "Is 123458 + 654323 odd?"],
        ["I was charged $250000 by mistake", "I was charged $310000 by mistake"],
        [f"I want to close my {thing} #4821" for thing in ("account", "ticket")],
        [PREAMBLE + "Thanks, it works now", PREAMBLE + "Thanks, that was quick"],
        [f"Which is first: 1/2/{y}, 3/4/{y}, 5/6/{y} or 7/8/{y}?" for y in (1990, 2021)],
        [PREAMBLE + "\n- Paris", PREAMBLE + "\n- Rome"],
    ],
)
def test_what_only_resembles_a_wrapper_or_a_reference_stays(texts):
    assert len(set(originals(tasks_of(texts)))) == len(texts)


def test_the_audit_names_a_test_split_of_one_template():
    def notes(texts):
        splits = split_tasks(TaskSource(tasks_of(texts)), 0, {})
        return [note for note in audit(splits) if "only in their numbers" in note]

    (note,) = notes(f"Ticket {n} is about a crash" for n in range(100))
    assert note.startswith("30 of 30 test tasks")
    assert not notes(f"{text} order #{1000 + n}" for text in TICKETS for n in range(5))
