import re

from conftest import verdicts, write
from scripted import DESKS, append, finish, prompt_of


def test_two_edits_that_fail_alone_are_accepted_together(evolve, server):
    write("routing/SKILL.md", "Route tickets.")

    def agent(body):
        both = "- Half one." in prompt_of(body) and "- Half two." in prompt_of(body)
        return DESKS[body["messages"][-1]["content"].split()[-1]] if both else "billing"

    def proposer(body):
        near_misses = re.findall(r"Iteration (\d+):.*stepping stone\]", prompt_of(body))
        halves = [append("- Half one."), append("- Half two.")]
        if len(near_misses) < 2:
            return halves[len(near_misses)]
        return finish(action="combine", proposals=list(map(int, near_misses)))

    server.agent = agent
    server.proposer = proposer
    assert verdicts(evolve(skill="routing")) == ["rejected", "rejected", "accepted"]
