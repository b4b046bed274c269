"""The paper's form of a proposal, in which the model writes the skill's text itself."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from wikiskill.core.errors import ReplyError
from wikiskill.core.schema import EDITS, array, choice, obj, string
from wikiskill.core.trace import Trace
from wikiskill.skills.edits import Edit, apply_edits
from wikiskill.skills.skill import SCHEMA_FILE, SKILL_FILE, Skill
from wikiskill.skills.unwrapping import unwrapped
from wikiskill.strategies import Proposal, Turn
from wikiskill.strategies.guards import checked_skill
from wikiskill.strategies.one_shot import task_line
from wikiskill.strategies.prompt_budget import PromptBudget
from wikiskill.strategies.wikiskill.combining import combined
from wikiskill.strategies.wikiskill.coverage import last_edit
from wikiskill.strategies.wikiskill.curator import page_name
from wikiskill.strategies.wikiskill.practice import MOST_PRACTICE_TASKS, needs_practice
from wikiskill.strategies.wikiskill.racing import candidate_of
from wikiskill.strategies.wikiskill.results import failure_lines, result_line
from wikiskill.strategies.wikiskill.trying import TRIES
from wikiskill.util.text import one_line, slug
from wikiskill.wiki.pages import IMPACT, INDEX
from wikiskill.wiki.verdicts import rejection_lines

PROPOSAL = obj(
    ["name", "summary", "skill_md", "purpose_md", "edits", "files", "patterns", "proposals"],
    action=choice(["create", "patch", "combine", "no_action"]),
    name=string("The skill: lower-case words joined by hyphens."),
    summary=string("The change in one sentence."),
    skill_md=string("For create: the whole SKILL.md, with name and description frontmatter."),
    purpose_md=string("For create: why the skill exists."),
    edits=EDITS,
    files=array(obj(path=string("Under scripts/, references/ or assets/."), content=string())),
    patterns=array(string("A wiki pattern that this addresses.")),
    proposals=array({"type": "integer", "description": "For combine: an earlier iteration."}),
)
RESULTS_SHARE = 0.25
ANGLES = [
    "",
    "teach by worked examples, with as few rules as you can.",
    "fix only the largest group of failures, with the smallest edit that does it.",
    "give the agent a procedure to follow, step by step.",
    "reword or remove whatever in the skill misleads the agent.",
    "set the cases that the agent confuses side by side.",
    "state the one general principle behind the failures.",
    "give the agent a check to make before it answers.",
]
_FILE_PATH = re.compile(r"(?:scripts|references|assets)(?:/\w[\w.-]{0,80}){1,4}")


class FreeDraft:
    """The prompts and the schema for a large optimizer, and its proposal as a candidate."""

    path = string("Under wiki/, raw/ or skills/, or traces/TASK_ID.")
    proposal = PROPOSAL
    reads = 20
    max_tokens: int | None = None

    def __init__(
        self,
        turn: Turn,
        traces: Sequence[Trace],
        max_chars: int,
        number: int = 0,
        one_shot: Proposal | None = None,
    ) -> None:
        """`number` tells apart the drafts of one iteration. `one_shot` is a draft to build on."""
        self.turn = turn
        self.tries = 0 if turn.settings.exhaustive else TRIES
        budget = PromptBudget(max_chars)
        self.searches = has_wiki = turn.settings.wiki != "none"
        used = {name for trace in traces if not trace.passed for name in trace.skills_used or ()}
        by_use = sorted(turn.skills, key=lambda skill: skill.name not in used)
        outcomes = failure_lines(turn, traces, max_chars * RESULTS_SHARE)
        outcomes += [result_line(trace) for trace in traces if trace.passed]
        # A first skill has to cover the whole job. Later edits have the failures to go by.
        was_run = {trace.task for trace in traces}
        is_first = not any(iteration.verdict == "accepted" for iteration in turn.history)
        others = [task_line(task) for task in turn.tasks if is_first and task.id not in was_run]
        rejections = rejection_lines(turn.history)[::-1] if has_wiki else []
        written = candidate_of(one_shot).get(one_shot.skill) if one_shot else None
        self.system = turn.render(
            "wikiskill/proposer",
            has_wiki=has_wiki,
            tries=self.tries,
            practice=MOST_PRACTICE_TASKS if needs_practice(turn) else 0,
            angle=ANGLES[number],
            has_shell=turn.has_shell,
            schema_file=SCHEMA_FILE if turn.has_state else "",
        )
        self.briefing = turn.render(
            "wikiskill/briefing",
            best=turn.best,
            names=budget.items("skill names", [skill.name for skill in by_use], 0.02),
            skills=budget.items("skills", [_listing(skill) for skill in by_use], 0.15),
            first_draft=budget.text("the first draft", written.text, 0.12) if written else "",
            index=budget.text("the index", turn.wiki.read(INDEX), 0.08) if has_wiki else "",
            rejections=budget.items("rejections", rejections, 0.08),
            impact=budget.text("skill-impact.md", turn.wiki.read(IMPACT), 0.08) if has_wiki else "",
            outcomes=budget.items("training results", outcomes, RESULTS_SHARE),
            last_edit=last_edit(turn, traces) if has_wiki else "",
            other_tasks=budget.items("other training tasks", others, 0.4),
        )
        budget.report(turn, "proposer")

    def build(self, proposal: dict[str, Any]) -> Proposal:
        turn, summary = self.turn, one_line(proposal.get("summary", ""))
        if proposal["action"] == "no_action":
            return Proposal(None, summary=summary or "The proposer saw nothing worth trying.")
        if proposal["action"] == "combine":
            return combined(turn, proposal.get("proposals", []))
        skill = self._skill(proposal)
        old = turn.skills.get(skill.name)
        if skill == old:
            raise ReplyError("That changes nothing. Make an edit, or use no_action.")
        return Proposal(
            turn.skills.with_skill(skill),
            skill.name,
            summary or _gist(skill, old),
            proposal.get("purpose_md", ""),
            [page_name(name) for name in proposal.get("patterns", [])],
        )

    def _skill(self, proposal: dict[str, Any]) -> Skill:
        name = slug(proposal.get("name", ""), "")
        old = self.turn.skills.get(name)
        if not name:
            raise ReplyError("`name` is missing. Use lower-case English words joined by hyphens.")
        is_rewrite = proposal["action"] == "create"
        if is_rewrite:
            text = unwrapped(proposal.get("skill_md", ""))
        elif old:
            text = apply_edits(old.text, map(Edit.model_validate, proposal.get("edits", [])))
        else:
            raise ReplyError(
                f"There is no skill '{name}' to patch. There are: {self.turn.skills.names}."
            )
        skill = Skill.parse(text, name, {**(old.files if old else {}), **self._files(proposal)})
        if not skill.body:
            raise ReplyError("The skill has no instructions. `create` needs `skill_md`.")
        frontmatter = {**(old.frontmatter if old else {}), **skill.frontmatter}
        return checked_skill(self.turn, replace(skill, frontmatter=frontmatter), old, is_rewrite)

    def _files(self, proposal: dict[str, Any]) -> Mapping[str, bytes]:
        files = {entry["path"]: entry["content"] for entry in proposal.get("files", [])}
        for path in files:
            if path == SCHEMA_FILE and self.turn.has_state:
                continue
            if not self.turn.has_shell:
                raise ReplyError(f"This agent cannot open {path}. Put it all in {SKILL_FILE}.")
            if not _FILE_PATH.fullmatch(path):
                raise ReplyError(
                    f"{path!r} must be a plain path under scripts/, references/ or assets/."
                )
        return {path: content.encode() for path, content in files.items()}


def _listing(skill: Skill) -> str:
    others = "".join(f"\n(also: skills/{skill.name}/{path})" for path in skill.files)
    return f"skills/{skill.name}/{SKILL_FILE}:\n{skill.text}{others}"


def _gist(skill: Skill, old: Skill | None) -> str:
    before = set(old.body.splitlines()) if old else set()
    added = [
        line for line in skill.body.splitlines() if line not in before and not line.startswith("#")
    ]
    return one_line(f"{'Edit' if old else 'Create'} {skill.name}: {' '.join(added)}")
