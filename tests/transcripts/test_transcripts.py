import json

import pytest
from attempts import CASES
from conftest import all_text, cli, cli_json, write
from scripted import prompt_of

from wikiskill.transcripts.reader import read_transcripts

SECRET = "ghp_" + "a1" * 15
OUTPUT = f"a.txt {SECRET} DB_PASSWORD=hunter2222"


def claude_line(name, parent, kind, content, **more):
    return {
        "uuid": name,
        "parentUuid": parent,
        "type": kind,
        "message": {"content": content},
        **more,
    }


def codex_item(**payload):
    return {"type": "response_item", "payload": payload}


def boxed(key, messages):
    return {"key": f"gen_ai.{key}.messages", "value": {"stringValue": json.dumps(messages)}}


TRANSCRIPTS = {
    "claude": [
        claude_line("0", None, "user", "Caveat", isMeta=True),
        claude_line("1", "0", "user", "List files"),
        claude_line("x", "1", "assistant", [{"type": "text", "text": "An abandoned branch"}]),
        claude_line("2", "1", "assistant", [{"type": "tool_use", "name": "ls", "input": {}}]),
        claude_line("3", "2", "user", [{"type": "tool_result", "content": OUTPUT}]),
        claude_line("4", "3", "assistant", [{"type": "text", "text": "One file"}]),
    ],
    "codex": [
        codex_item(
            type="message",
            role="user",
            content=[{"type": "input_text", "text": "<environment_context>"}],
        ),
        codex_item(
            type="message", role="user", content=[{"type": "input_text", "text": "List files"}]
        ),
        codex_item(type="function_call", name="ls", arguments="{}"),
        codex_item(type="function_call_output", output=OUTPUT),
        codex_item(
            type="message", role="assistant", content=[{"type": "output_text", "text": "One file"}]
        ),
    ],
    "openai": [
        {"role": "user", "content": "List files"},
        {
            "role": "assistant",
            "content": None,
            "tool_calls": [{"function": {"name": "ls", "arguments": "{}"}}],
        },
        {"role": "tool", "content": [{"type": "text", "text": OUTPUT}]},
        {"role": "assistant", "content": "One file"},
    ],
    "atif": [
        {
            "schema_version": "ATIF-v1.4",
            "steps": [
                {"source": "user", "message": "List files"},
                {
                    "source": "agent",
                    "tool_calls": [{"function_name": "ls", "arguments": {}}],
                    "observation": {"results": [{"content": OUTPUT}]},
                },
                {"source": "agent", "message": "One file"},
            ],
        }
    ],
}
SPAN = {
    "traceId": "1",
    "attributes": [
        boxed(
            "input",
            [
                {"role": "user", "parts": [{"type": "text", "content": "List files"}]},
                {
                    "role": "assistant",
                    "parts": [{"type": "tool_call", "name": "ls", "arguments": {}}],
                },
                {"role": "tool", "parts": [{"type": "tool_call_response", "response": OUTPUT}]},
            ],
        ),
        boxed(
            "output", [{"role": "assistant", "parts": [{"type": "text", "content": "One file"}]}]
        ),
    ],
}
TRANSCRIPTS["otel"] = [{"resourceSpans": [{"scopeSpans": [{"spans": [SPAN]}]}]}]


def saved(name):
    return write(
        f"logs/{name}.jsonl", "".join(json.dumps(line) + "\n" for line in TRANSCRIPTS[name])
    )


@pytest.mark.parametrize("name", TRANSCRIPTS)
def test_each_format_gives_the_same_redacted_trace(name):
    [trace] = read_transcripts(saved(name))
    assert trace.input == "List files"
    assert trace.answer == "One file"
    assert trace.score is None
    assert [step.text for step in trace.steps] == [
        "ls {}",
        "a.txt [redacted] DB_PASSWORD=[redacted]",
        "One file",
    ]


def test_the_curator_reads_what_was_imported(evolve, server):
    evolve(iterations=0)
    saved("claude")
    write("logs/settings.json", "{}")
    first = cli_json("import", "logs")

    assert len(first["traces"]) == 1
    assert len(first["skipped"]) == 1
    assert cli_json("import", "logs")["traces"] == []
    assert "not Claude Code" in cli("import", "logs/settings.json", code=2).stderr
    evolve(iterations=1)
    assert "List files" in prompt_of(server.seen("curator")[0])
    assert "a.txt [redacted]" in all_text("workspace/raw")
    assert SECRET not in all_text("workspace")


@pytest.mark.parametrize(
    "file", sorted(CASES.glob("clients/*-saved.*")), ids=lambda file: file.name
)
def test_each_clients_own_transcript_keeps_parallel_results(file):
    (trace,) = read_transcripts(file)
    results = [step.text for step in trace.steps if step.kind == "observation"]
    assert sum(step.kind == "action" for step in trace.steps) == len(results) == 4
    assert any("42" in text.split() for text in results)
    assert trace.answer == "engineering"
