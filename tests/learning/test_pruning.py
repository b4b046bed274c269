from conftest import cli, cli_json, write
from scripted import rule

import wikiskill


def test_a_useless_rule_is_pruned_and_a_useful_one_stays(evolve):
    twice = f"{rule('login')}\n{rule('login')} Always."
    write("routing/SKILL.md", f"# Rules\n\n{rule('crash')}\n- Be polite.\n{twice}")
    evolve(skill="routing", iterations=0)
    offer = cli_json("compact", "--skills")

    assert offer["score_before"] == 0.75
    assert offer["score_after"] == 0.75
    assert "polite" in wikiskill.load_skills()
    assert cli_json("why", "polite")["effect"] == 0
    assert cli_json("why", "crash")["effect"] == 0.25
    cli("compact", "--skills", "--apply")
    assert wikiskill.load_skills() == f"# Rules\n\n{rule('crash')}\n{rule('login')}"
    assert cli_json("why", "crash")["effect"] == 0.25
