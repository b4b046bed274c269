"""A repository task's starting point: set up once, and copied for each attempt."""

import asyncio
import contextlib
import os
import shutil
import subprocess
import tempfile
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from wikiskill.core.checks import Repository
from wikiskill.core.errors import InputError
from wikiskill.core.record import Record
from wikiskill.system.process import fresh_folder, run_process
from wikiskill.system.repositories import GitError, environment, full_hash, git, is_url, local_copy
from wikiskill.util.hashing import digest

EARLIER_COMMITS = 50
SETUP_SECONDS = 1800
_BY_PRODUCTS = ["__pycache__/", ".pytest_cache/"]


class SetupError(InputError):
    """A task's `setup` command failed."""


class Built(Record):
    """Where a template was set up, and which of its files and links name that place."""

    place: str
    mentions: list[str]


@dataclass(frozen=True)
class Template:
    """A checkout after its set-up, in `folder`/tree."""

    folder: Path

    @property
    def tree(self) -> Path:
        return self.folder / "tree"

    @property
    def built(self) -> Built:
        return Built.model_validate_json((self.folder / "built.json").read_text())

    def copy_to(self, target: Path) -> None:
        """A virtualenv names its own place, and would go on importing the code that lay there."""
        built = self.built
        finished = subprocess.run(
            ["cp", "-a", f"{self.tree}/.", str(target)], capture_output=True, text=True
        )
        if finished.returncode:
            raise OSError(finished.stderr.strip())
        for name in built.mentions:
            _relocate(target / name, built.place, str(target))

    def diff(self, work: Path, skills: Sequence[str] = (), given: Sequence[str] = ()) -> str:
        """Goes by the template's .git, since an agent may commit in its own, or remove it."""
        with fresh_folder() as scratch:
            shutil.copy2(self.folder / "index", scratch)
            variables = {
                "GIT_DIR": str(self.tree / ".git"),
                "GIT_WORK_TREE": str(work),
                "GIT_INDEX_FILE": str(scratch / "index"),
                "GIT_OBJECT_DIRECTORY": str(scratch),
                "GIT_ALTERNATE_OBJECT_DIRECTORIES": str(self.tree / ".git/objects"),
            }
            # The copy kept the files' sizes and times, but not their inodes.
            same_stat = ["-c", "core.checkStat=minimal", "-c", "core.trustctime=false"]
            ours = [f":(exclude,glob)**/skills/{name}/**" for name in skills]
            ours += [f":(exclude,literal){name}" for name in given]
            with contextlib.suppress(GitError):  # Such as a nested repository with no commit.
                add = ["add", "--intent-to-add", "--ignore-removal", "--ignore-errors", "."]
                git(work, *same_stat, *add, variables=variables)
            plain = ["--no-color", "--no-ext-diff", "--no-textconv"]
            found = git(work, *same_stat, "diff", *plain, "--", ".", *ours, variables=variables)
        return found.decode(errors="replace")


@dataclass
class Checkouts:
    """The templates under `store`, one for each repository, commit and set-up command."""

    base: Path
    """Where a repository's relative path starts."""
    store: Path
    _locks: dict[str, asyncio.Lock] = field(default_factory=lambda: defaultdict(asyncio.Lock))

    @classmethod
    def of_workspace(cls, root: Path) -> "Checkouts":
        return cls(root, root / ".wikiskill" / "checkouts")

    async def template(self, repository: Repository) -> Template:
        # Paths inside binary files can only be replaced by ones of the same length.
        length = len(os.fsencode(Path(tempfile.gettempdir()).resolve()))
        key = digest(repository.repo, repository.commit, repository.setup, length)[:16]
        async with self._locks[key]:
            if not (self.store / key).exists():
                await self._build(repository, self.store / key)
        return Template(self.store / key)

    async def _build(self, repository: Repository, target: Path) -> None:
        async with self._locks[repository.repo]:
            source = await asyncio.to_thread(self._source, repository)
        with fresh_folder() as place:
            await asyncio.to_thread(_check_out, source, repository.commit, place)
            if repository.setup:
                await _set_up(repository, place)
            await asyncio.to_thread(_keep, place, target)

    def _source(self, repository: Repository) -> Path:
        source = local_copy(repository.repo, self.base, self.store)
        try:
            full_hash(source, repository.commit)
        except InputError:
            if not is_url(repository.repo):
                raise
            git(source, "fetch", "--quiet")
            full_hash(source, repository.commit)
        return source


def _check_out(source: Path, commit: str, place: Path) -> None:
    """Fetching one commit, unlike cloning, brings no later object, branch, tag or remote."""
    git(place, "init", "--quiet", "--template=", "--initial-branch=main")
    fetch = ["fetch", "--quiet", "--no-tags", "--keep", f"--depth={EARLIER_COMMITS}"]
    git(place, "-c", "protocol.version=2", *fetch, "--", str(source), commit)
    git(place, "reset", "--quiet", "--hard", "FETCH_HEAD")
    (place / ".git/FETCH_HEAD").unlink()  # It names the repository that has the fix.


async def _set_up(repository: Repository, place: Path) -> None:
    command = ["sh", "-c", repository.setup]
    finished = await run_process(command, place, SETUP_SECONDS, env=environment())
    if finished.code != 0:
        outcome = f"exited with {finished.code}"
        if finished.code is None:
            outcome = f"did not end in {SETUP_SECONDS} s"
        raise SetupError(
            f"The set-up `{repository.setup}` {outcome} at commit {repository.commit[:10]}: "
            f"{finished.last_words}. Fix that task's `setup`."
        )


def _keep(place: Path, target: Path) -> None:
    """What the set-up made or changed is no part of an agent's diff."""
    made = git(place, "ls-files", "--others", "--exclude-standard", "--directory", "-z")
    patterns = [f"/{os.fsdecode(name)}" for name in made.split(b"\0") if name]
    (place / ".git/info").mkdir(exist_ok=True)
    (place / ".git/info/exclude").write_bytes(os.fsencode("\n".join(patterns + _BY_PRODUCTS)))
    target.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=target.parent) as scratch:
        partial = Path(scratch) / "template"
        partial.mkdir()
        shutil.copy2(place / ".git/index", partial)
        git(place, "add", "--update", variables={"GIT_INDEX_FILE": str(partial / "index")})
        built = Built(place=str(place), mentions=list(_mentions(place)))
        (partial / "built.json").write_text(built.model_dump_json())
        shutil.move(place, partial / "tree")
        with contextlib.suppress(OSError):  # Another process may have been first.
            partial.rename(target)


def _mentions(place: Path) -> Iterator[str]:
    wanted = os.fsencode(place)
    for folder, folders, files in os.walk(place):
        for path in (Path(folder, name) for name in folders + files):
            if path.is_symlink():
                content = os.fsencode(path.readlink())
            elif path.is_file():
                content = path.read_bytes()
            else:
                continue
            if wanted in content:
                yield str(path.relative_to(place))


def _relocate(path: Path, old: str, new: str) -> None:
    if path.is_symlink():
        pointed = str(path.readlink())
        path.unlink()
        path.symlink_to(pointed.replace(old, new))
        return
    status, content = path.stat(), path.read_bytes()
    path.unlink()  # It may be read-only.
    path.write_bytes(content.replace(os.fsencode(old), os.fsencode(new)))
    path.chmod(status.st_mode)
    os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))
