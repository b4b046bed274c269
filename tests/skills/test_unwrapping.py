import pytest

from wikiskill.skills.unwrapping import unwrapped

HEADER = "---\nname: s\ndescription: d\n---\n"
BODY = "# Rules\n```python\nx = 1\n```\nThen:\n```\nbare\n```\n"


@pytest.mark.parametrize("fence", ["```", "````", "~~~"])
@pytest.mark.parametrize("tag", ["", "markdown", "yaml", " md title=SKILL.md"])
@pytest.mark.parametrize("skill", [HEADER + BODY, BODY])
@pytest.mark.parametrize(
    "chat", ["{}", "Here is the skill:\n\n{}\n\nLet me know.", "Sure!\n{}\nRun:\n```sh\nls\n```"]
)
def test_the_outer_fence_goes(fence, tag, skill, chat):
    assert unwrapped(chat.format(f"{fence}{tag}\n{skill}{fence}")) == skill


def test_a_second_frontmatter_goes():
    assert unwrapped(f"{HEADER}\n```markdown\n{HEADER}{BODY}```") == HEADER + BODY


@pytest.mark.parametrize(
    "text",
    [
        HEADER + BODY,
        BODY,
        f"{HEADER}Write skills like this:\n```markdown\n{HEADER}Body\n```\n",
        f"{HEADER}```sh\nls\n```\n",
        "```sh\nls\n```\nThen:\n```sh\npwd\n```",
        "Reply in this form:\n```markdown\n# Title\n```",
    ],
)
def test_a_skills_own_code_blocks_stay(text):
    assert unwrapped(text) == text
