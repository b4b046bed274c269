"""What a client did in one run, collected from its events."""

from dataclasses import dataclass, field
from typing import Any

from wikiskill.core.trace import Step
from wikiskill.util.json_text import as_text

OVERFLOWED = "the prompt outgrew the model's context"
REFUSED = "the provider's content filter refused it"


@dataclass
class Transcript:
    """The steps, the answer and the cost of one run of a client."""

    steps: list[Step] = field(default_factory=list)
    answer: str | None = None
    error: str = ""
    """Why the client itself did not work, such as a missing login."""
    failure: str = ""
    """Why a working client did not finish the task, such as a turn limit."""
    is_complete: bool = False
    """It said that its turn had ended well, with or without a reply."""
    input_tokens: int = 0
    output_tokens: int = 0
    cost: float | None = None

    def say(self, text: str) -> None:
        self.answer = text
        self.steps.append(Step(kind="message", text=text))

    def act(self, tool: str, arguments: Any) -> None:
        self.steps.append(Step(kind="action", text=f"{tool} {as_text(arguments)}"))

    def observe(self, output: Any) -> None:
        self.steps.append(Step(kind="observation", text=as_text(output)))

    def count(self, usage: Any, input: str = "input_tokens", output: str = "output_tokens") -> None:
        self.input_tokens += (usage or {}).get(input) or 0
        self.output_tokens += (usage or {}).get(output) or 0

    def read_blocks(self, content: Any) -> None:
        """Anthropic's content blocks."""
        if not isinstance(content, list):
            return
        for block in content:
            match block.get("type"):
                case "text":
                    self.say(block["text"])
                case "thinking":
                    self.steps.append(Step(kind="reasoning", text=block.get("thinking", "")))
                case "tool_use":
                    self.act(block["name"], block.get("input"))
                case "tool_result":
                    self.observe(block.get("content"))
