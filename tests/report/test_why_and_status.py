from conftest import cli, cli_json, write
from scripted import BROAD


def test_why_traces_a_rule_to_its_failures(evolve):
    evolve()
    why = cli_json("why", "crash goes to")

    assert why["admitted"]["number"] == 2
    assert why["admitted"]["best_before"] == 0.25
    assert why["admitted"]["score"] == 0.5
    assert list(why["patterns"]) == ["wrong-desk"]
    assert {trace["score"] for trace in why["failures"]} == {0}
    assert {trace["answer"] for trace in why["failures"]} == {"billing"}
    assert BROAD in why["rejected"][0]["summary"]
    assert "Admitted in iteration 2" in cli("why", "crash").stdout
    assert "No rule" in cli("why", "zebra", code=2).stderr


def test_status_reports_broken_links_and_orphans(evolve):
    evolve(iterations=1)
    write("workspace/wiki/patterns/lonely.md", "See [this](gone.md).")
    status = cli_json("status")
    assert status["broken_links"] == ["wiki/patterns/lonely.md -> wiki/patterns/gone.md"]
    assert status["orphans"] == ["wiki/patterns/lonely.md"]
