"""A task's own folders at their absolute paths, over this machine's system, under bubblewrap."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from wikiskill.core.checks import Container
from wikiskill.system.hidden_files import put_in_place
from wikiskill.system.sandbox import Sandbox

_FOR_THE_VERIFIER = ("/tests", "/logs")


@dataclass(frozen=True)
class Mounted(Sandbox):
    """The attempt's folder is the task's working folder. Its other folders lie in `root`."""

    root: Path = field(default_factory=Path)

    @classmethod
    def made(
        cls, container: Container, files: Mapping[str, bytes], folder: Path, root: Path
    ) -> "Mounted":
        put_in_place(files, root)
        for name in [container.workdir, *container.folders, *_FOR_THE_VERIFIER, "/tmp"]:
            (root / name.lstrip("/")).mkdir(parents=True, exist_ok=True)
            if Path(name).is_relative_to(container.workdir):
                (folder / Path(name).relative_to(container.workdir)).mkdir(
                    parents=True, exist_ok=True
                )
        return cls(workdir=container.workdir, variables=container.variables, root=root)

    def program(self, command: Sequence[str], folder: Path) -> list[str]:
        """The user's own agent keeps its network and the rest of this machine."""
        own = {path.name for path in self.root.iterdir()} - {"tmp"}
        flags = ["bwrap", "--die-with-parent"]
        for path in Path("/").iterdir():
            if path.name in own:
                continue
            if path.is_symlink():
                flags += ["--symlink", str(path.readlink()), str(path)]
            else:
                flags += ["--dev-bind-try", str(path), str(path)]
        for name in sorted(own):
            flags += ["--bind", str(self.root / name), f"/{name}"]
        for name, value in self.variables.items():
            flags += ["--setenv", name, value]
        return [*flags, *self._work_flags(folder), *command]

    def _own_flags(self) -> list[str]:
        flags = []
        for path in sorted(self.root.iterdir()):
            flags += ["--bind", str(path), f"/{path.name}"]
        return flags

    def _work_flags(self, folder: Path) -> list[str]:
        return ["--bind", str(folder), self.workdir, "--chdir", self.workdir]
