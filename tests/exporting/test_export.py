import zipfile
from pathlib import Path

import pytest
import yaml
from conftest import all_text, assert_valid_skill, cli, cli_json, data, verdicts, write, write_csv
from hypothesis import given
from hypothesis import strategies as st
from scripted import create, rule, tickets
from skills_ref import read_properties

import wikiskill
from wikiskill.exporting.spec import valid_contents
from wikiskill.skills.skill import Skill, read_skills, write_files
from wikiskill.system.process import fresh_folder


def workspace_with(skill, name="workspace"):
    cli("init", name, "--tasks", write_csv("a.csv", tickets()), "--skill", skill)


def test_every_real_skill_imports_and_exports_validly():
    folders = sorted(path.parent for path in data("skills").glob("*/SKILL.md"))
    workspace_with(data("skills"))
    exported = cli_json("export", "--to", "out")["paths"]

    assert len(exported) == len(folders) == 22
    for folder in exported:
        assert_valid_skill(folder)
    assert {s.body for s in read_skills(Path("out"))} == {
        s.body for f in folders for s in read_skills(f)
    }


def test_a_colon_and_unknown_keys_survive():
    write(
        "s/SKILL.md",
        "---\nname: s\ndescription: Use when: testing\nargument-hint: [file]\n---\nBody",
    )
    workspace_with("s")
    cli("export", "--to", "out")
    properties = read_properties(Path("out/s"))
    assert properties.description == "Use when: testing"
    assert properties.metadata["argument-hint"] == '["file"]'


@given(st.text(min_size=1) | st.text("-:#'\"\\ \n"), st.text(), st.text())
def test_any_skill_exports_validly_with_its_body(description, name, body):
    header = yaml.safe_dump({"description": description, "extra": description})
    skill = Skill.parse(f"---\n{header}---\n{body}", name)
    with fresh_folder() as folder:
        write_files(folder / skill.name, valid_contents(skill, {"wikiskill-version": "1"})[0])
        assert_valid_skill(folder / skill.name)
        assert read_skills(folder).prompt == skill.body
    assert Skill.parse(skill.text, skill.name).text == skill.text


def test_a_skill_named_like_a_path_stays_in_its_folder(evolve, server):
    write("s/SKILL.md", "---\nname: ../x\n---\nBody")
    server.proposer = lambda body: create(rule("crash"), name="../../y")
    assert verdicts(evolve(skill="s", iterations=1)) == ["accepted"]
    assert cli_json("export", "--to", "out")["paths"] == ["out/x", "out/y"]
    assert not [*Path().glob("[xy]"), *Path("workspace").glob("[xy]")]


@pytest.mark.parametrize(
    ("client", "project", "user"),
    [
        ("claude", ".claude", ".claude"),
        ("codex", ".agents", ".agents"),
        ("gemini", ".gemini", ".gemini"),
        ("cursor", ".cursor", ".cursor"),
        ("copilot", ".github", ".copilot"),
        ("opencode", ".opencode", ".config/opencode"),
    ],
)
def test_each_client_has_its_folders(client, project, user):
    workspace_with(write("s/SKILL.md", "Body"))
    assert "not proven" in cli("export", "--to", client).stderr
    wikiskill.export(client, user=True)
    assert_valid_skill(f"{project}/skills/s")
    assert_valid_skill(f"home/{user}/skills/s")


def test_a_zip_has_one_folder_and_a_short_description():
    workspace_with(write("s/SKILL.md", f"---\ndescription: <b>{'long ' * 99}\n---\nBody"))
    cli("export", "--to", "zip")
    zipfile.ZipFile("s.zip").extractall("unpacked")
    description = read_properties(Path("unpacked/s")).description
    assert len(description) == 200
    assert description.startswith("blong long ")


def test_replacing_shows_the_diff_keeps_a_backup_and_rollback_returns(evolve):
    evolve()
    cli("export", "--to", "out")
    assert read_properties(Path("out/routing")).metadata["wikiskill-verdict"] == "proven"
    write("out/routing/notes.txt", "mine")
    cli("rollback", 2)
    again = cli_json("export", "--to", "out")

    assert f"-{rule('parcel')}" in again["diff"]
    assert again["verdict"] == "untested"
    assert Path(again["backups"][0], "notes.txt").read_text() == "mine"
    assert "0, 2, 3, 4" in cli("rollback", 1, code=2).stderr
    cli("rollback")
    assert not Path("workspace/skills/routing").exists()
    cli("rollback", 4)
    assert cli_json("export", "--to", "out")["verdict"] == "proven"
    assert wikiskill.load_skills("out") == wikiskill.load_skills("workspace")


def test_training_text_and_personal_data_are_pointed_out():
    workspace_with(
        write(
            "s/SKILL.md", "Write to help@example.com.\n" + "\n".join(t["text"] for t in tickets())
        )
    )
    warnings = cli("export", "--to", "out").stderr
    assert "quotes 16 training tasks" in warnings
    assert "email address" in warnings
    write("other/s/precious.txt", "mine")
    assert "not a skill" in cli("export", "--to", "other", code=2).stderr
    assert all_text("other") == "mine"


@pytest.mark.parametrize(
    ("target", "folder"), [("claude", ".claude/skills"), ("a/.claude/skills",) * 2]
)
def test_a_client_keeps_the_keys_that_it_acts_on(job, target, folder):
    keys = {
        "disable-model-invocation": True,
        "context": "fork",
        "hooks": {"Stop": [{"timeout": 9}]},
    }
    write("deploy/SKILL.md", f"---\n{yaml.safe_dump(keys | {'colour': 'red'})}---\nDeploy it.")
    cli("init", "--tasks", job["tasks"], "--skill", "deploy")
    cli("export", "--to", target)
    header = yaml.safe_load(Path(folder, "deploy/SKILL.md").read_text().split("---")[1])
    assert keys.items() <= header.items()
    assert header["metadata"]["colour"] == "red"
