"""`draft --from-transcripts` and `draft --from-skill`."""

import itertools
import json
from pathlib import Path

import pytest
from attempts import CASES, EVALS
from conftest import all_text, cli, cli_json, write, write_csv
from scripted import prompt_of

from wikiskill.tasks.table import read_table

DRAFT = ("draft", "--to", "tasks.csv")


def logs(*chats):
    lines = []
    for *turns, fields in chats:
        roles = itertools.cycle(["user", "assistant"])
        messages = [{"role": next(roles), "content": text} for text in turns]
        lines.append(json.dumps({"messages": messages, **fields}))
    return "--from-transcripts", write("logs.jsonl", "\n".join(lines))


def rows():
    return {row["input"]: row for row in read_table(Path("tasks.csv")).rows}


@pytest.mark.parametrize("name", ["langfuse.jsonl", "otel-rated.json", "anthropic-messages.json"])
def test_a_correction_becomes_an_assertion(name):
    cli(*DRAFT, "--from-transcripts", CASES / "transcripts" / name)
    row = rows()["When does the library close on Saturday?"]
    assert "No, it closes at 14:00." in row["assertions"]
    assert "09:00" not in str(row)


def test_what_each_kind_of_conversation_becomes():
    given = logs(
        ("A crash", "billing", {"correction": "engineering"}),
        ("A refund", "billing", {"score": 1}),
        ("Hi", "Hello!", "Open on Sunday?", "Yes, all day long.", "That's wrong, it is shut.", {}),
        ("A parcel", "Anything else?", "No.", {}),
        ("A login", "Use the form.", "No thanks, that's all", {}),
        ("Help", "Try again.", {"score": 0}),
    )
    result = cli_json(*DRAFT, *given)
    assert {text: row["answer"] for text, row in rows().items()} == {
        "A crash": "engineering",
        "A refund": "billing",
        "User: Hi\n\nAssistant: Hello!\n\nUser: Open on Sunday?": "",
    }
    assert len(result["skipped"]) == 3


def test_new_logs_extend_the_file_and_a_deleted_row_stays_deleted():
    chats = [(text, "billing", {"score": 1}) for text in ("One", "Two", "Three")]
    cli(*DRAFT, *logs(*chats[:2]))
    write_csv("tasks.csv", [rows()["One"] | {"answer": "mine"}])
    cli(*DRAFT, *logs(*chats))
    assert {text: row["answer"] for text, row in rows().items()} == {
        "One": "mine",
        "Three": "billing",
    }


def test_an_optimizer_words_the_assertions(server):
    server.agent = lambda body: json.dumps({"assertions": ["The reply says 14:00.", "It is kind."]})
    model = ("--optimizer", "openai:m", "--base-url", server.url)
    cli(*DRAFT, "--from-transcripts", CASES / "transcripts/langsmith.jsonl", *model)
    (row,) = rows().values()
    assert (row["assertions"], row["origin"]) == (
        "The reply says 14:00.\nIt is kind.",
        "model-written",
    )


def test_tasks_from_a_skill_vary_are_marked_and_the_verdict_says_so(server):
    subjects = iter(
        ["Leeks left?", "Leeks left?", "Price of basil", "Radish for May", "Any peas?!"]
    )

    def model(body):
        if "Rubric:" in prompt_of(body):
            return json.dumps({"feedback": "Fine.", "score": 1})
        return json.dumps({"message": next(subjects), "assertions": ["The reply has figures."]})

    server.agent = model
    optimizer = ("--optimizer", "openai:m", "--base-url", server.url)
    cli(*DRAFT, "--from-skill", EVALS / "skill-creator", "--limit", 4, *optimizer)
    assert [row["origin"] for row in rows().values()] == ["model-written"] * 4
    assert len({prompt_of(body).partition("Make it ")[2][:20] for body in server.requests}) == 4
    assert "stock.csv" not in json.dumps(server.requests)
    result = cli_json("evolve", "--tasks", "tasks.csv", "--agent", "cat", *optimizer)
    assert "1 of the 1 test tasks are (1 model-written)" in result["test"]["warnings"][-1]


@pytest.mark.parametrize(
    ("more", "message"),
    [
        ([], "Give one of"),
        (["--from-skill", EVALS / "skill-creator"], "Add --optimizer"),
        (["--from-skill", "nowhere"], "There is no nowhere"),
        (
            ["--from-transcripts", CASES / "transcripts/pydantic-ai-spans.json"],
            "with their ratings",
        ),
    ],
)
def test_bad_input_is_refused(more, message):
    assert message in cli(*DRAFT, *more, code=2).stderr
    assert not Path("tasks.csv").exists()


@pytest.mark.parametrize(
    "chat",
    [
        ("Hours?", "From nine to five.", {"stars": 4, "feedback": "Helpful, thanks"}),
        ("Hours?", "From nine to five.", {"feedback": "Great answer, thank you!"}),
        ("Hours?", "From nine to five.", {"feedback": -1}),
        ("Cancel it", "Have you the number?", "No, I lost the confirmation email", "Fine.", {}),
        ("Cancel it", "Done.", "Actually, can I also change my address?", "Yes.", {}),
    ],
)
def test_praise_answers_and_new_questions_are_no_objections(chat):
    cli(*DRAFT, *logs(chat, ("A crash", "billing", {"correction": "engineering"})))
    assert list(rows()) == ["A crash"]


def test_a_records_correction_is_of_its_last_reply():
    turns = (
        "When do you close",
        "At 9",
        "No, at 14",
        "Sorry.",
        "What is your address",
        "1 Wrong St",
    )
    cli(*DRAFT, *logs((*turns, {"correction": "2 Right Road"})))
    ((text, row),) = rows().items()
    assert (text.rpartition("User: ")[2], row["answer"]) == ("What is your address", "2 Right Road")


def test_a_later_correction_of_a_drafted_row_is_pointed_out():
    cli(*DRAFT, *logs(("Warranty?", "One year", {"score": 1})))
    later = logs(("Warranty?", "One year", {"correction": "Two years"}))
    assert "said of the same request: Two years" in cli(*DRAFT, *later).stderr
    write_csv("tasks.csv", [rows()["Warranty?"] | {"answer": "Two years"}])
    assert "Warning" not in cli(*DRAFT, *later).stderr


def test_a_held_out_chat_is_withheld_in_every_form_and_reaches_the_agent_as_turns(server):
    questions = ["Tents?", "Any rope left?", "Where are skis sold", "Do you mend boots"]
    opening = ("Hello, a question", "Go on.")
    chats = [(*opening, text, "billing", {"correction": "camping"}) for text in questions]
    cli(*DRAFT, *logs(*chats))
    others = [(*opening, text, "No idea.", "Oh", {}) for text in questions]
    cli("import", logs(*chats, *others, *((text, "camping", {}) for text in questions))[1])
    model = ("--model", "openai:m", "--base-url", server.url)
    cli("init", "--tasks", "tasks.csv", *model)
    training = Path("workspace/tasks/train.jsonl").read_text()
    readable = all_text("workspace/raw")
    assert [text in readable for text in questions] == [text in training for text in questions]
    cli("eval")
    roles = [message["role"] for message in server.requests[-1]["messages"]]
    assert roles == ["system", "user", "assistant", "user"]
