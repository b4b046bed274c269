"""The owner of a support agent, from rated logs to an exported skill."""

import json
from pathlib import Path

from conftest import assert_valid_skill, cli, cli_json, write
from scripted import DESKS, append, prompt_of, rule, tickets

OWN_RULES = "Answer about $ARGUMENTS.\n<!-- keep -->\nNever promise a refund.\n<!-- /keep -->"
NOTE = "One short line for each desk."


def night(number):
    """The agent in production says "billing" to all, and its users rate that."""
    lines = []
    for row in tickets(16 * number)[-16:]:
        run = {"id": row["id"], "run_type": "chain", "inputs": {"ticket": row["text"]}}
        is_right = row["label"] == "billing"
        rating = {"run_id": row["id"], "key": "correctness", "score": int(is_right)}
        if not is_right:
            rating["correction"] = {"desk": row["label"]}
        lines += [json.dumps(run | {"outputs": {"desk": "billing"}}), json.dumps(rating)]
    write(f"logs/{number}.jsonl", "\n".join(lines))
    assert len(cli_json("import", "logs")["traces"]) == 16
    assert (
        cli_json("draft", "--from-transcripts", "logs", "--to", "tasks.csv")["tasks"] == 16 * number
    )


def stubborn_proposer(body):
    """It offers the rule on crashes first, whatever it has been told."""
    offered = sum(message["role"] == "assistant" for message in body["messages"])
    skills = body["messages"][1]["content"].partition("Best validation")[0]
    missing = [topic for topic in list(DESKS)[1:] if rule(topic) not in skills]
    return append(rule(missing[min(offered, len(missing) - 1)]))


def test_three_nights(server):
    write("routing/SKILL.md", f"---\nname: routing\ndescription: Routes.\n---\n{OWN_RULES}")
    write("support.py", "from graphs import support_agent\n\nagent = support_agent()\n")
    server.proposer = stubborn_proposer

    night(1)
    job = ["--tasks", "tasks.csv", "--skill", "routing", "--agent", "support:agent", "--review"]
    optimizer = ["--optimizer", "openai:m", "--base-url", server.url, "--exhaustive"]
    assert cli_json("evolve", *job, *optimizer)["stopped"] == "review"
    assert rule("crash") in cli("review").stdout
    cli("review", "--reject", "--because", "A person reads every crash.")
    cli("note", NOTE)

    night(2)
    assert cli_json("evolve", "--more", 1)["stopped"] == "review"
    cli("report", "--to", "pull-request.md")
    assert f"+{rule('login')}" in Path("pull-request.md").read_text()
    cli("review", "--accept")

    night(3)
    assert cli_json("evolve", "--more", 1)["stopped"] == "review"
    cli("review", "--accept")
    result = cli_json("evolve")
    cli("export", "--to", "claude")

    assert [i["verdict"] for i in result["iterations"]] == ["rejected", "accepted", "accepted"]
    assert result["test"]["gain"] > 0.3
    assert "model-written" in result["test"]["warnings"][-1]
    exported = Path(".claude/skills/routing/SKILL.md").read_text()
    assert exported.endswith(f"{OWN_RULES}\n{rule('login')}\n{rule('parcel')}\n")
    assert_valid_skill(".claude/skills/routing")
    assert NOTE in Path("workspace/wiki/notes.md").read_text()
    last = prompt_of(server.seen("proposer")[-1])
    assert NOTE in last
    assert "A person reads every crash." in last
    assert "look_up" in prompt_of(server.seen("curator")[-1])
    told = json.dumps(server.requests)
    for split in ("validation", "test"):
        for line in Path(f"workspace/tasks/{split}.jsonl").read_text().splitlines():
            assert json.loads(line)["input"] not in told
