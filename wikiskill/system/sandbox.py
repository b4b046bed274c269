"""Model-written commands run under bubblewrap: no network, no keys, and one writable folder."""

import os
import shutil
import subprocess
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from wikiskill.core.errors import InputError
from wikiskill.system.process import Finished, fresh_folder, run_process
from wikiskill.util.text import one_line

_SYSTEM = (
    "/usr /bin /sbin /lib /lib64 /etc/alternatives /etc/ld.so.cache /etc/fonts "
    "/etc/passwd /etc/group /etc/libreoffice /var/lib/libreoffice /var/spool/libreoffice"
)
_ISOLATED = (
    "bwrap --unshare-all --die-with-parent --cap-drop ALL --dev /dev --proc /proc --tmpfs /tmp"
)


@dataclass(frozen=True)
class Sandbox:
    """Runs shell commands under bubblewrap, or directly when it is not enabled."""

    enabled: bool = True
    hidden: Sequence[Path] = ()
    """Places with answers, covered over in case they lie inside a folder that is let in."""
    workdir: str = ""
    """Where commands see the attempt's folder, if not at its own path."""
    variables: Mapping[str, str] = field(default_factory=dict)

    @property
    def way_in(self) -> str:
        """What another program has to put before a command to run it here, if anything."""
        return ""

    def program(self, command: Sequence[str], folder: Path) -> list[str]:
        """The command line that starts a user's own agent."""
        return list(command)

    def check(self) -> None:
        if not self.enabled:
            return
        problem = "bubblewrap (bwrap) is not installed"
        if shutil.which("bwrap"):
            with fresh_folder() as folder:
                trial = subprocess.run(
                    [*self._wrapper(folder, ()), "true"], capture_output=True, text=True
                )
            if trial.returncode == 0:
                return
            problem = f"bubblewrap does not work here ({one_line(trial.stderr)})"
        raise InputError(
            f"Model-written commands need a sandbox, and {problem}. Install it, or accept the "
            "risk with `sandbox: false` in wikiskill.yaml."
        )

    async def run(
        self,
        command: str,
        folder: Path,
        timeout: float,
        stdin: str = "",
        readable: Sequence[Path] = (),
        variables: Mapping[str, str] | None = None,
    ) -> Finished:
        env = {
            "PATH": os.pathsep.join(
                [str(Path(sys.executable).parent), os.environ.get("PATH", os.defpath)]
            ),
            "HOME": "/tmp" if self.enabled else str(folder),
            "LANG": "C.UTF-8",
            **self.variables,
            **(variables or {}),
        }
        wrapper = self._wrapper(folder, readable) if self.enabled else []
        return await run_process([*wrapper, "bash", "-c", command], folder, timeout, stdin, env)

    def _wrapper(self, folder: Path, readable: Sequence[Path]) -> list[str]:
        flags = _ISOLATED.split() + self._own_flags()
        shared = [*map(Path, _SYSTEM.split()), Path(sys.prefix), Path(sys.base_prefix)]
        for path in shared:
            flags += ["--ro-bind-try", str(path), str(path)]
        for path in self.hidden:
            if path.exists() and any(path.is_relative_to(root) for root in shared):
                if path.is_dir():
                    flags += ["--tmpfs", str(path)]
                else:
                    flags += ["--ro-bind", os.devnull, str(path)]
        for path in readable:
            if not path.is_relative_to("/dev"):
                flags += ["--ro-bind-try", str(path), str(path)]
        return flags + self._work_flags(folder)

    def _own_flags(self) -> list[str]:
        return []

    def _work_flags(self, folder: Path) -> list[str]:
        return ["--bind", str(folder), str(folder), "--chdir", str(folder)]
