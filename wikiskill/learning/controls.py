"""`--controls`: the skills that a user could have had with no rollouts."""

from collections.abc import Iterable

from wikiskill.core.errors import ReplyError
from wikiskill.skills.skill import Skills
from wikiskill.strategies import Resources, Turn
from wikiskill.strategies.controls import FewShot
from wikiskill.strategies.guards import checked_proposal
from wikiskill.strategies.one_shot import OneShot

CONTROLS = ("few-shot", "one-shot")


async def control_skills(
    resources: Resources, start: Skills, names: Iterable[str] = CONTROLS, layout: str = "dialogue"
) -> dict[str, Skills]:
    """Each starts where learning started. One that cannot be made is named, and left out."""
    turn = Turn(**vars(resources), number=1, skills=start, best=0, history=[], curations=[])
    strategies = {"few-shot": FewShot(layout), "one-shot": OneShot()}
    found = {}
    for name in names:
        try:
            proposal = checked_proposal(turn, await strategies[name].propose(turn, []))
            if proposal.skills is None:
                raise ReplyError(proposal.summary)
            found[name] = proposal.skills
        except ReplyError as error:
            resources.rollouts.progress.note(f"There is no {name} control: {error}")
    return found
