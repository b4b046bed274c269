import base64
import json
import os
import shutil
import zipfile
from dataclasses import replace
from pathlib import Path

import pytest
from conftest import all_text, cli, cli_json, git, verdicts, write, write_csv
from scripted import append, create, finish, rule, tickets

import wikiskill
from wikiskill.skills.skill import Skills
from wikiskill.strategies import Plan, Proposal
from wikiskill.strategies.controls import NoLearning
from wikiskill.workspace.layout import Workspace
from wikiskill.workspace.view import TrainingView

RULES = "Be polite to everyone.\nNever promise a date.\nSign with the team's name."


class Editing(NoLearning):
    def __init__(self, edit):
        self.edit = edit

    def plan(self, turn):
        return Plan(turn.skills, [])

    async def propose(self, turn, traces):
        return Proposal(Skills(self.edit(turn.skills.get("routing"))), "routing")


def start_with(body=RULES):
    write("routing/SKILL.md", body)
    write_csv("routing/tasks.csv", tickets())
    return cli("init", "workspace", "--tasks", "routing/tasks.csv", "--skill", "routing").output


def test_answers_stay_in_the_users_folder_and_reach_nothing_else():
    write("routing/Evals/evals.json", "the answers")
    write("routing/.git/HEAD", "mine")
    write("routing/references/guide.md", "Guide")
    write_csv("routing/references/copy.txt", tickets(), lineterminator="\n")
    Path("routing/alias").symlink_to("Evals")
    notes = start_with()
    cli("export", "--to", "out")

    assert all(name in notes for name in ("Evals/", "alias", "tasks.csv", "references/copy.txt"))
    assert list(Workspace.open(None).skills().get("routing").files) == ["references/guide.md"]
    assert "Ticket" not in all_text("workspace/skills", "out")
    before = sorted(Path("routing").rglob("*"))
    assert "Ticket" not in cli_json("export", "--to", ".")["diff"]
    assert sorted(Path("routing").rglob("*")) == before
    assert Path("routing/Evals/evals.json").read_text() == "the answers"
    assert cli_json("export", "--to", ".")["backups"] == []


def test_a_workspace_that_was_saved_with_answers_hides_them_and_rolls_back():
    start_with()
    write("workspace/skills/routing/evals/a.json", "answers")
    shutil.copy("routing/tasks.csv", "workspace/skills/routing/other.csv")
    files = {"evals/a.json": base64.b64encode(b"answers").decode(), "tasks.csv": ""}
    saved = [{"name": "routing", "SKILL.md": "At the start.", "files": files}]
    write("workspace/results/versions/0123456789ab.json", json.dumps(saved))
    write("workspace/results/start.txt", "0123456789ab\n")
    view = TrainingView(Workspace.open(None))

    assert view.listing("skills/routing") == ["SKILL.md"]
    for path in ("evals/a.json", "../routing/evals/a.json", "other.csv"):
        with pytest.raises(PermissionError):
            view.read(f"skills/routing/{path}")
    assert view.version("0123456789ab").get("routing").files == {}
    cli("rollback", 0)
    assert wikiskill.load_skills() == "At the start."


def test_an_export_does_not_replace_the_folder_that_holds_the_workspace():
    write("routing/SKILL.md", RULES)
    cli("init", "routing/w", "--tasks", write_csv("a.csv", tickets()), "--skill", "routing")
    assert "holds the workspace" in cli("export", "-w", "routing/w", "--to", ".", code=2).stderr


def test_held_out_answers_in_another_file_are_named():
    write("routing/references/faq.json", json.dumps(tickets()))
    warning = "routing/references/faq.json holds 24 held-out tasks"
    assert warning in " ".join(start_with().split())
    assert any(warning in line for line in wikiskill.export("out").warnings)


def test_run_bits_and_links_survive_or_are_named():
    write("routing/bin/tool", "echo hi").chmod(0o755)
    write("outside.txt", "outside")
    links = {"same": "bin", "bin/up": "..", "away": "../outside.txt", "gone": "no", "me": "me"}
    for name, target in links.items():
        Path("routing", name).symlink_to(target)
    notes = start_with()
    git(".", "clone", "-q", "workspace", "clone")
    wikiskill.export("out", "clone")
    wikiskill.export("zip", "clone")
    clone = Workspace.open("clone")
    clone.version(clone.skills().version).write(Path("agent"))

    assert all(f"routing/{name}" in notes for name in ("bin/up", "away", "gone", "me"))
    for folder in ("out", "agent"):
        assert os.access(f"{folder}/routing/same/tool", os.X_OK)
        assert not os.access(f"{folder}/routing/SKILL.md", os.X_OK)
    assert zipfile.ZipFile("routing.zip").getinfo("routing/bin/tool").external_attr >> 16 & 0o100
    assert wikiskill.export("zip", "clone").backups == []


@pytest.mark.parametrize(
    ("edit", "reason"),
    [
        (
            lambda s: [replace(s, body=f"{RULES}\n$ARGUMENTS $10")],
            "removes $1, ${CLAUDE_SKILL_DIR}",
        ),
        (lambda s: [replace(s, body=s.body.removeprefix(RULES))], "drops 3 of the 4 lines"),
        (lambda s: [replace(s, name="other")], "removes $ARGUMENTS"),
        (lambda s: [replace(s, body=s.body + "\nCheck.\nAgain." * 700)], "repeats"),
        (lambda s: [replace(s, body=s.body + " Check it once more." * 700)], "repeats"),
        (lambda s: [replace(s, files={"EVALS/a.json": b"{}"})], "evals/"),
    ],
)
def test_no_strategy_may_spoil_a_skill(evolve, edit, reason):
    write("routing/SKILL.md", f"{RULES}\nUse $ARGUMENTS, $1 and ${{CLAUDE_SKILL_DIR}}.")
    (iteration,) = evolve(skill="routing", strategy=Editing(edit), iterations=1).iterations
    assert iteration.verdict == "invalid"
    assert reason in iteration.reason


def test_a_users_skill_is_edited_but_not_replaced(evolve, server):
    write("routing/SKILL.md", RULES)
    write("routing/tool", "echo hi").chmod(0o755)
    edit = {"op": "replace", "target": "Never promise a date.", "content": rule("crash")}
    patch = finish(action="patch", name="routing", edits=[edit])
    server.proposer = lambda body: patch if len(body["messages"]) > 2 else create(rule("crash"))

    assert verdicts(evolve(skill="routing", iterations=1)) == ["accepted"]
    (removed,) = [line for line in wikiskill.export("out").warnings if "removed" in line]
    assert removed.endswith("Never promise a date.")
    assert os.access("out/routing/tool", os.X_OK)


def test_a_learned_skill_may_be_replaced_by_a_fenced_one(evolve, server):
    server.proposer = lambda body: create(f"{RULES}\nUse $1.\n{rule('crash')}")
    evolve(iterations=1)
    rules = f"{rule('crash')}\n{rule('parcel')}"
    fenced = f"Here:\n~~~md\n---\nname: routing\n---\n{rules}\n~~~\nDone."
    server.proposer = lambda body: finish(action="create", name="routing", skill_md=fenced)
    assert verdicts(evolve(iterations=2)) == ["accepted", "accepted"]
    assert wikiskill.load_skills() == rules


def test_many_examples_are_no_repetition_but_their_size_is_named(evolve, server):
    examples = "\n".join(f"user\nCase {n}\nassistant\nbilling" for n in range(130))
    write("routing/SKILL.md", RULES)
    server.proposer = lambda body: append(f"{rule('crash')}\n{examples}")
    assert verdicts(evolve(skill="routing", iterations=1)) == ["accepted"]
    assert any("at most 500 lines" in line for line in wikiskill.export("out").warnings)
