"""Whether a commit's tests tell its change from no change, tried just as an attempt is graded."""

import shlex

from wikiskill.core.checks import Repository
from wikiskill.core.errors import InputError
from wikiskill.drafting.history import Commit
from wikiskill.system.checkouts import Checkouts, SetupError
from wikiskill.system.hidden_files import put_in_place
from wikiskill.system.process import Finished, fresh_folder, run_process
from wikiskill.system.repositories import GitError, environment, git
from wikiskill.system.repository_tests import restore_tests
from wikiskill.util.text import one_line

TESTS = "{tests}"
_NOT_FOUND = 127


class SkippedError(Exception):
    """Why a commit makes no task."""

    def __init__(self, reason: str, detail: str = "") -> None:
        super().__init__(f"{reason}: {detail}" if detail else reason)


def check_for(commit: Commit, check: str) -> str:
    if TESTS in check and not commit.runnable_tests:
        raise SkippedError("it changes only data or helpers of the tests")
    named = [f"./{path}" if path.startswith("-") else path for path in commit.runnable_tests]
    command = check.replace(TESTS, shlex.join(named))
    if commit.removed_tests:  # The agent is not told to remove them, and they may now fail.
        return f"{shlex.join(['rm', '-f', '--', *commit.removed_tests])}; {command}"
    return command


async def verify(commit: Commit, command: str, setup: str, timeout: float) -> None:
    """Raises SkippedError unless the tests fail before the change and pass after it."""
    start = Repository(repo=str(commit.source), commit=commit.parents[0], setup=setup)
    with fresh_folder() as store:
        try:
            template = await Checkouts(store, store).template(start)
            tests = {path: commit.content(path) for path in commit.tests}
            change = commit.diff([path for path in commit.changes if path not in tests])

            async def checked(patch: bytes) -> Finished:
                with fresh_folder() as folder:
                    template.copy_to(folder)
                    if patch:
                        git(folder, "apply", "--whitespace=nowarn", stdin=patch)
                    restore_tests(template, folder)
                    put_in_place(tests, folder)
                    words = ["sh", "-c", command]
                    return await run_process(words, folder, timeout, env=environment())

            before = await checked(b"")
            if before.code == 0:
                raise SkippedError("its tests pass before the change")
            after = await checked(change)
        except SetupError as error:
            raise SkippedError("the set-up fails", one_line(str(error), 300)) from None
        except GitError as error:
            raise SkippedError("git cannot check it out", str(error)) from None
    if after.code == _NOT_FOUND and "/" not in command.split()[0]:
        raise InputError(
            f"The check does not start: {after.last_words}. Install what it needs, or give --setup."
        )
    if after.code is None:
        raise SkippedError(f"its tests take over {timeout:g} s")
    if after.code:
        raise SkippedError("its tests fail after the change", one_line(after.last_words[-200:]))
