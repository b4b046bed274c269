"""A person in charge: notes, reviews, vetoes, hand edits and kept text."""

import json
from pathlib import Path

import pytest
from conftest import all_text, cli, cli_json, flags, git, verdicts, write
from scripted import append, calling, create, finish, prompt_of, rule

KEPT = "<!-- keep -->\nNever promise a refund.\n<!-- /keep -->"


def skill_text():
    return Path("workspace/skills/routing/SKILL.md").read_text()


def patch(op, target, content=""):
    return finish(
        action="patch", name="routing", edits=[{"op": op, "target": target, "content": content}]
    )


@pytest.fixture
def waiting(job, server):
    server.proposer = lambda body: create(rule("crash"))
    return cli_json("evolve", *flags(job), "--review", "--exhaustive")


def test_a_winner_waits_untested_and_costs_nothing_meanwhile(waiting, server):
    assert (waiting["stopped"], waiting["skills"], waiting["test"]) == ("review", [], None)
    asked = len(server.requests)
    assert cli_json("evolve")["stopped"] == "review"
    assert len(server.requests) == asked
    shown = cli("review").stdout
    for part in (
        f"+{rule('crash')}",
        "Pattern wrong-desk",
        "Before: billing",
        "After: engineering",
    ):
        assert part in shown
    assert len(cli_json("review")["fixed"]) == 3


def test_an_accepted_candidate_is_installed_and_then_tested(waiting):
    cli("review", "--accept")
    assert rule("crash") in skill_text()
    assert cli_json("evolve", "--iterations", 1)["test"]["gain"] == 0.25
    assert "No candidate waits" in cli("review", "--accept", code=2).stderr


@pytest.mark.parametrize("how", ["veto", "rollback"])
def test_an_edit_that_was_turned_down_does_not_come_back(waiting, server, how):
    if how == "veto":
        assert "--because" in cli("review", "--reject", code=2).stderr
        cli("review", "--reject", "--because", "Crashes go to a person.")
    else:
        cli("review", "--accept")
        cli("rollback", "--because", "Crashes go to a person.")
    offers = [create(f"# Other\n* a CRASH goes to engineering\n{rule('login')}", "other")]
    server.proposer = lambda body: offers.pop() if offers else create(rule("login"))
    cli("evolve")
    assert "because: Crashes go to a person." in prompt_of(server.seen("proposer")[-2])
    assert "which the owner turned down" in prompt_of(server.seen("proposer")[-1])
    assert "crash" not in cli_json("review")["diff"].lower()


def test_a_candidate_lapses_when_the_skill_is_edited(waiting):
    write("workspace/skills/mine/SKILL.md", "My own.")
    assert "No candidate waits" in cli("review").stdout


def test_a_note_reaches_both_roles_and_outlives_compaction(evolve, server):
    evolve(iterations=1)
    cli("note", "Write {{ in }} British English.")
    cli("compact")
    evolve(iterations=3, wiki_budget=2000)
    for role in ("curator", "proposer"):
        assert "- Write {{ in }} British English." in prompt_of(server.seen(role)[-1])
    assert "British English" in Path("workspace/wiki/notes.md").read_text()


def test_hand_edits_to_the_wiki_survive_the_curator(evolve):
    evolve(iterations=1)
    page, index = Path("workspace/wiki/patterns/wrong-desk.md"), Path("workspace/wiki/index.md")
    page.write_text(page.read_text().replace("Tickets go to billing.", "Only on Mondays."))
    index.write_text(
        index.read_text().replace("The agent guesses billing.", "Mine.") + "A remark.\n"
    )
    evolve(iterations=3)
    assert page.read_text().count("Only on Mondays.") == 1
    assert "Tickets go to billing." in page.read_text()
    assert index.read_text().endswith("(patterns/wrong-desk.md): Mine.\nA remark.\n")


@pytest.mark.parametrize(
    "proposal",
    [
        patch("replace", "Never promise", "Always promise"),
        patch("replace", "<!-- /keep -->", "Unless asked.\n<!-- /keep -->"),
        patch("replace", "<!-- keep -->", "Note:"),
        create("Be kind.\nNever promise a refund."),
        append("<!-- keep -->Mine now.<!-- /keep -->"),
    ],
)
def test_kept_text_cannot_be_changed(evolve, server, proposal):
    write("routing/SKILL.md", f"Be kind.\n{KEPT}")
    server.proposer = lambda body: proposal
    result = evolve(skill="routing", iterations=1, exhaustive=True)
    assert verdicts(result) == ["invalid"]
    assert "owner" in result.iterations[0].reason


def test_pruning_leaves_kept_text(job):
    write("routing/SKILL.md", f"Be kind.\n{rule('crash')}\n{KEPT}")
    cli("init", *flags(job), "--skill", "routing")
    assert cli_json("compact", "--skills", "--apply")["removed"] == ["Be kind."]
    assert KEPT in skill_text()


def test_a_removed_line_of_the_users_is_listed_everywhere(evolve, server):
    server.proposer = lambda body: create(f"{rule('crash')}\nLearned filler.")
    evolve(iterations=1, exhaustive=True)
    write("workspace/skills/routing/SKILL.md", f"{skill_text()}Sign as the desk.\n")
    server.proposer = lambda body: patch(
        "replace", "Learned filler.\nSign as the desk.", rule("login")
    )
    evolve(iterations=2, review=True)
    assert cli_json("review")["removed_lines"] == ["routing: Sign as the desk."]
    cli("review", "--accept")
    for command in (["evolve"], ["export", "--to", "out"]):
        said = cli(*command).output
        assert "a line of yours. routing: Sign as the desk." in said
        assert "yours. routing: Learned" not in said


def test_answers_are_kept_for_a_person_and_not_for_the_optimizer(evolve, server):
    steps = iter([calling("read_file", path="results/answers"), create(rule("crash"))])
    server.proposer = lambda body: next(steps)
    fixed = evolve(iterations=1, exhaustive=True).test.fixed[0]
    assert "Only wiki/, raw/ and skills/" in prompt_of(server.seen("proposer")[-1])
    assert fixed not in all_text("workspace/raw", "workspace/wiki")
    git(".", "clone", "--quiet", "workspace", "clone")
    shown = cli_json("show", fixed, "-w", "clone")
    assert [shown[side]["traces"][0]["answer"] for side in ("before", "after")] == [
        "billing",
        "engineering",
    ]
    trained = json.loads(Path("workspace/tasks/train.jsonl").read_text().splitlines()[0])["id"]
    assert "In iteration 1: score" in cli("show", trained).stdout
    assert "There is no task 'T-1'" in cli("show", "T-1", code=2).stderr


def test_a_cap_for_one_run_starts_afresh(job, server):
    for runs in (1, 2):
        result = cli_json("evolve", *flags(job), "--max-run-calls", 45, code=3)
        assert "--max-run-calls 45" in result["detail"]
        assert 45 * (runs - 1) < len(server.requests) <= 45 * runs


def test_a_rollback_after_a_hand_edit_names_it_and_brings_back_no_vetoed_rule(evolve):
    evolve()
    cli("rollback", "--because", "No parcels.")
    before = skill_text()
    write("workspace/skills/routing/SKILL.md", f"{before}Sign as the desk.\n")
    assert "edited by hand" in cli("rollback", "--because", "No logins.", code=2).stderr
    assert "gone. routing: Sign as the desk." in cli("rollback").stdout
    assert skill_text() == before
    assert "You turned down iteration 4. No parcels." in cli("status").stdout
    cli("report", "--to", "evidence.md")
    assert "because: No parcels." in Path("evidence.md").read_text()


def test_an_edit_of_the_installed_skill_is_protected_or_listed(evolve):
    evolve(iterations=2)
    cli("export", "--to", "out")
    evolve(iterations=3)
    cli("export", "--to", "out", "--protect-edits")
    installed = Path("out/routing/SKILL.md")
    write(installed, f"{installed.read_text()}Sign as the desk.\n")
    assert "Sign as the desk." in cli("export", "--to", "out", "--protect-edits", code=2).stderr
    assert "Sign as the desk." in installed.read_text()
    assert "had is gone: Sign as the desk." in cli("export", "--to", "out").stderr
