import pytest

from wikiskill.core.schema import Call
from wikiskill.core.task import Task
from wikiskill.suites.worlds.repository import Repository
from wikiskill.util.concurrency import block


@pytest.mark.parametrize(("careful", "score"), [(True, 1), (False, 13 / 20)])
def test_the_repository_can_be_won_but_not_by_merging_blindly(careful, score):
    world = Repository(Task(id="", input="", data={"steps": 140, "drift": 9}))

    def next_action():
        for name, branch in world.branches.items():
            if branch.needs_commit and (careful or not branch.pull):
                return Call(tool="commit", arguments={"branch": name, "file": branch.file})
            if not branch.pull or (careful and not branch.ci_passes):
                return Call(
                    tool="fix_ci" if branch.pull else "create_pr", arguments={"branch": name}
                )
            return Call(tool="merge", arguments={"pr_id": branch.pull})
        return Call(tool="wait", arguments={})

    async def episode():
        await world.reset()
        while not (await world.step(next_action())).done:
            pass
        return await world.grade("")

    assert block(episode()).score == score
