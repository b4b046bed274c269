"""What the real clients printed, played back by stand-in programs."""

import json
from pathlib import Path

import pytest
from attempts import CASES, traces
from conftest import cli, program, write, write_csv
from scripted import tickets

from wikiskill.clients.homes import kept_settings
from wikiskill.clients.registry import CLIENTS, run_client
from wikiskill.clients.transcript import OVERFLOWED, REFUSED
from wikiskill.core.errors import RunError
from wikiskill.util.concurrency import block

RECORDINGS = CASES / "clients"
EXIT_CODES = {"gemini-outage": 247, "gemini-overflow": 144, "gemini-refusal": 0}


def printing(recording):
    return f"print(open({str(RECORDINGS / recording)!r} + '.jsonl').read(), flush=True)"


def played(recording, code=0, then="", timeout=60):
    client = recording.partition("-")[0]
    ending = f"raise SystemExit({EXIT_CODES.get(recording, code)})"
    program(f"bin/{client}", f"{printing(recording)}\n{then}\n{ending}")
    return block(run_client(client, "Go.", Path.cwd(), timeout, as_agent=True))


@pytest.mark.parametrize("client", CLIENTS)
def test_a_success_counts_every_token(bare_path, client):
    seen = played(f"{client}-success")
    assert seen.answer == "engineering"
    assert (seen.input_tokens, seen.output_tokens) == (4200 if client == "claude" else 4000, 80)


@pytest.mark.parametrize("client", CLIENTS)
def test_an_overflow_or_a_refusal_fails_one_task_and_an_outage_stops_the_run(bare_path, client):
    assert played(f"{client}-overflow", 1).failure == OVERFLOWED
    assert played(f"{client}-refusal", 1).failure == REFUSED
    with pytest.raises(RunError, match="Once the provider is back"):
        played(f"{client}-outage", 1)


@pytest.mark.parametrize(
    ("recording", "code", "failure"),
    [
        ("claude-turn-limit", 1, "turn limit"),
        ("gemini-turn-limit", 53, "turn limit"),
        ("codex-empty", 0, "without a reply"),
    ],
)
def test_an_unfinished_turn_fails_its_task(bare_path, recording, code, failure):
    assert failure in played(recording, code).failure


def test_time_spent_reconnecting_is_no_score(bare_path):
    with pytest.raises(RunError, match="while its provider was failing"):
        played("codex-unreachable", then="import time; time.sleep(60)", timeout=2)


def test_a_rate_limit_is_waited_for_and_arguments_arrive(bare_path, monkeypatch):
    monkeypatch.setattr("wikiskill.evaluation.runner.LONGEST_WAIT", 0)
    log = str(Path("calls").absolute())
    limited = json.dumps({"type": "result", "is_error": True, "api_error_status": 429})
    program(
        "bin/claude",
        f"import sys\nprint(sys.argv[-2:], file=open({log!r}, 'a'), flush=True)\n"
        f"if len(open({log!r}).readlines()) < 3: print({limited!r}); sys.exit(1)\n"
        + printing("claude-success"),
    )
    file = write_csv("tickets.csv", tickets(4))
    found = traces(file, "claude", only="T-1001", agent_args="--allowedTools 'Bash(ls *)'")
    assert found["T-1001"].score == 1
    assert Path(log).read_text().splitlines() == ["['--allowedTools', 'Bash(ls *)']"] * 3


@pytest.mark.parametrize(
    "agent", ["claude --allowedTools Bash", "claude:sonnet --allowedTools Bash"]
)
def test_flags_after_a_clients_name_are_refused(job, agent):
    said = cli("init", "workspace", "--tasks", job["tasks"], "--agent", agent, code=2).stderr
    assert "--agent-args='--allowedTools Bash'" in said


def test_only_the_login_is_kept_of_a_clients_settings():
    file = write("s.jsonc", '{"model": "a//b", /* mine */ "mcp": {"x": 1}, // last\n}')
    assert kept_settings(file, ["model"]) == {"model": "a//b"}
