"""What can go wrong, sorted by who has to act. Each message names a cause and a remedy."""


class WikiskillError(Exception):
    """The base of the errors that are shown to the user as a message, without a traceback."""

    exit_code = 1


class InputError(WikiskillError):
    """A file or a setting needs fixing."""

    exit_code = 2


class RunError(WikiskillError):
    """A provider, an agent or a grader failed. Nothing was scored; the same command resumes."""


class BudgetError(WikiskillError):
    """The next call would pass `--max-calls` or `--max-cost`."""

    exit_code = 3


class TaskError(RunError):
    """The agent crashed on one task. The error policy decides whether the run can go on."""


class ContentRefusedError(TaskError):
    """A provider's content filter refused one prompt, and would refuse it again."""


class TransientError(RunError):
    """A fault that another try may cure."""

    def __init__(self, message: str, retry_after: float = 0, rate_limit: bool = False) -> None:
        super().__init__(message)
        self.retry_after = retry_after
        self.rate_limit = rate_limit


class OverflowedError(RunError):
    """The prompt does not fit the model's context."""


class ReplyError(WikiskillError):
    """A model's reply cannot be used. The message is written for the model to read."""


def missing_extra(feature: str, extra: str) -> InputError:
    return InputError(
        f"{feature} needs the '{extra}' extra. "
        f"In a checkout of wikiskill, run: pip install '.[{extra}]'"
    )
