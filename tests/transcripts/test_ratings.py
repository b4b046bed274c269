"""Production logs: their formats, their ratings, and the order in which the curator reads them."""

import json
import re
from pathlib import Path

import pytest
from attempts import CASES
from conftest import all_text, cli, cli_json, git, write, write_csv
from scripted import prompt_of, tickets

from wikiskill.transcripts.reader import read_logs, read_transcripts

LOGS = CASES / "transcripts"
CORRECTION = "No, it closes at 14:00."
RATED = ["openinference.json", "otel-rated.json", "langfuse.jsonl", "langsmith.jsonl"]
WITH_A_TURN = ["pydantic-ai-messages.json", "openai-responses.json", "anthropic-messages.json"]


def chat(question, reply="billing", *later, **fields):
    roles = ["user", "assistant"] * 3
    messages = [
        {"role": r, "content": c} for r, c in zip(roles, [question, reply, *later], strict=False)
    ]
    return {"messages": messages, **fields}


def saved(chats, name="logs.jsonl"):
    return write(name, "".join(json.dumps(record) + "\n" for record in chats))


@pytest.mark.parametrize("name", [*RATED, *WITH_A_TURN, "pydantic-ai-spans.json"])
def test_each_format_gives_the_whole_story(name):
    (trace,) = read_transcripts(LOGS / name)
    turn = [("observation", f"User: {CORRECTION}")] if name in WITH_A_TURN else []
    assert trace.input == "When does the library close on Saturday?"
    assert [(step.kind, step.text) for step in trace.steps] == [
        ("action", 'opening_hours {"day": "Saturday"}'),
        ("observation", "Open 09:00 to 14:00."),
        ("message", "It closes at 09:00."),
        *turn,
    ]
    assert trace.answer == "It closes at 09:00."
    assert (trace.score, trace.feedback) == ((0, CORRECTION) if name in RATED else (None, ""))


def test_spans_without_content_name_the_remedy():
    said = cli("import", LOGS / "otel-no-content.json", code=2).stderr
    assert "OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT=SPAN_ONLY" in said
    assert not Path("workspace").exists()


@pytest.mark.parametrize("name", ["langfuse.jsonl", "langsmith.jsonl"])
def test_ratings_may_come_in_another_file_and_on_another_night(name):
    *runs, ratings = (LOGS / name).read_text().splitlines()
    write("logs/runs.jsonl", "\n".join(runs))
    (trace,) = cli_json("import", "logs")["traces"]
    write("logs/a-ratings.json", ratings)
    assert "ratings but no conversation" in cli("import", "logs/a-ratings.json", code=2).stderr
    assert cli_json("import", "logs")["rated"] == [trace]
    assert CORRECTION in all_text("workspace/raw")


def test_an_older_langfuse_trace_nests_its_parts():
    tool = {
        "id": "o",
        "traceId": "t",
        "type": "TOOL",
        "name": "look",
        "startTime": "1",
        "output": 7,
    }
    score = {
        "traceId": "t",
        "dataType": "NUMERIC",
        "name": "quality",
        "value": 0.5,
        "comment": "Curt",
    }
    whole = {
        "id": "t",
        "input": {"q": "Hi"},
        "output": "Yo",
        "observations": [tool],
        "scores": [score],
    }
    (trace,) = read_transcripts(saved([whole]))
    assert (trace.input, trace.answer, trace.score, trace.feedback) == ("Hi", "Yo", 0.5, "Curt")
    assert [step.text for step in trace.steps] == ["look ", "7", "Yo"]


@pytest.mark.parametrize(
    ("name", "values", "scores"),
    [
        ("correctness", [0, 1], [0, 1]),
        ("hallucination", [0, 1], [1, 0]),
        ("no_hallucination", [0, 1], [0, 1]),
        ("rating", [1, 3, 5], [0, 0.5, 1]),
        ("stars", [1], [0]),
        ("vote", [-1, 1], [0, 1]),
        ("latency", [0.2], [None]),
        ("thumbs", ["down", "up", "maybe"], [0, 1, None]),
    ],
)
def test_a_rating_is_read_by_its_name_and_range(name, values, scores):
    records = []
    for number, value in enumerate(values):
        run = {"id": str(number), "run_type": "chain", "inputs": {"q": f"Q{number}"}}
        records += [
            run | {"outputs": {"a": "A"}},
            {"run_id": run["id"], "key": name, "score": value},
        ]
    assert [trace.score for trace in read_logs([saved(records)]).traces.values()] == scores


def test_a_list_on_each_line_is_a_conversation_each():
    found = read_transcripts(saved([chat("One")["messages"], chat("Two")["messages"]]))
    assert [trace.input for trace in found] == ["One", "Two"]


def batches(server):
    prompts = [prompt_of(body) for body in server.seen("curator")]
    return [re.findall(r"Task: Log (\w+)", p) for p in prompts if "real conversations" in p]


def test_the_curator_reads_the_worst_first_and_all_in_batches(evolve, server):
    chats = [chat(f"Log good{n}", score=1) for n in range(60)]
    chats += [chat(f"Log plain{n}") for n in range(60)]
    chats += [chat("Log bad", score=0), chat("Log corrected", "billing", "No, it is shipping.")]
    cli("import", saved(chats))
    evolve(iterations=2)
    read = [name for batch in batches(server) for name in batch]
    assert read[:2] == ["corrected", "bad"]
    assert all(name.startswith("good") for name in read[-60:])
    assert (len(batches(server)), len(read), len(set(read))) == (3, 122, 122)


def test_logs_leave_half_of_a_cap_for_learning(evolve, server):
    cli("import", saved([chat(f"Log n{n}") for n in range(2000)]))
    evolve(iterations=1, log_batches=100, max_run_calls=64, limit=4)
    assert 15 < len(batches(server)) < 30
    assert server.seen("proposer")


@pytest.mark.parametrize("imports_first", [True, False])
def test_a_held_out_tasks_conversation_never_reaches_the_optimizer(
    job, evolve, server, imports_first
):
    logs = saved([chat(row["text"].upper(), f"Logged {row['id']}", score=0) for row in tickets()])
    steps = [("import", logs), ("init", "--tasks", job["tasks"])]
    for step in steps if imports_first else reversed(steps):
        cli(*step)
    evolve(iterations=1)
    training = set(re.findall(r"T-\d+", Path("workspace/tasks/train.jsonl").read_text()))
    for text in (all_text("workspace/raw"), json.dumps(server.requests)):
        assert set(re.findall(r"Logged (T-\d+)", text)) == training
    assert cli_json("import", logs)["traces"] == []
    assert git("workspace", "status", "--short") == ""


def test_a_conversation_that_was_read_can_only_become_a_training_task(evolve):
    later = tickets(52)[40:]
    cli("import", saved([chat(row["text"], score=0) for row in later]))
    evolve(iterations=1)
    said = cli("init", "--tasks", write_csv("tickets.csv", tickets(52))).output
    assert "12 new tasks can only be for training" in said
    assert all(row["id"] in Path("workspace/tasks/train.jsonl").read_text() for row in later)


@pytest.mark.parametrize(
    ("fields", "score", "feedback"),
    [
        ({"feedback": True}, 1, ""),
        ({"feedback": -1}, 0, ""),
        ({"feedback": {"score": 0, "comment": "Too long"}}, 0, "Too long"),
        ({"rating": "5"}, 1, ""),
        ({"thumbs": "\N{THUMBS DOWN SIGN}"}, 0, ""),
        ({"rating": 1}, None, ""),
        ({"rating": True}, 1, ""),
    ],
)
def test_ratings_as_apps_save_them(fields, score, feedback):
    (trace,) = read_transcripts(Path(saved([chat("Hi", **fields)])))
    assert (trace.score, trace.feedback) == (score, feedback)


def test_a_range_that_one_night_cannot_show_is_asked_for_and_can_be_stated():
    file = saved([chat("Hi", rating=1)])
    assert "--scale rating=1:5" in cli("import", file).stdout
    assert "no scale" in cli("import", file, "--scale", "rating=5:1", code=2).stderr
    (name,) = cli_json("import", file, "--scale", "rating=1:5")["rated"]
    assert json.loads(Path(f"workspace/raw/traces/{name}.json").read_text())["score"] == 0


def test_a_later_thumbs_up_does_not_erase_a_correction():
    (name,) = cli_json("import", saved([chat("Hi", thumbs="down", correction="Hello")]))["traces"]
    assert cli_json("import", saved([chat("Hi", thumbs="up")]))["rated"] == []
    trace = json.loads(Path(f"workspace/raw/traces/{name}.json").read_text())
    assert (trace["score"], trace["feedback"]) == (0, "Hello")


def test_a_message_of_an_unknown_role_is_not_dropped_in_silence():
    record = chat("Hi", "Hello", "Bye", "Bye")
    record["messages"][0]["role"], record["messages"][2]["role"] = " Customer ", "visitor"
    logs = read_logs([Path(saved([record]))])
    assert [trace.input for trace in logs.traces.values()] == ["Hi"]
    assert "role visitor" in logs.notes[0]


def test_one_rating_that_is_no_number_leaves_the_others_their_scale():
    logs = read_logs([Path(saved([chat("A", rating=float("nan")), chat("B", rating=5)]))])
    assert [trace.score for trace in logs.traces.values()] == [None, 1]
