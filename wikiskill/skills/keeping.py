"""Text between keep marks, which only a person may change."""

import re
from collections import Counter

from wikiskill.skills.skill import Skill

# A block that is never closed runs to the end, which errs on the side of keeping.
_BLOCK = re.compile(r"(?is)<!--\s*keep\s*-->.*?(?:<!--\s*/\s*keep\s*-->|\Z)")


def kept_blocks(skill: Skill) -> Counter[str]:
    files = [data.decode(errors="replace") for data in skill.files.values()]
    return Counter(block.strip() for text in [skill.body, *files] for block in _BLOCK.findall(text))
