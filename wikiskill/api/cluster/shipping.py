"""The user's own code, for workers that share no disk with the driver."""

import os
import shutil
import sys
from dataclasses import dataclass
from pathlib import Path

from wikiskill.api.components import Components
from wikiskill.core.settings import Settings
from wikiskill.evaluation.user_code import code_names, code_of
from wikiskill.workspace import portable

FOLDER = "files"


@dataclass(frozen=True)
class Shipment:
    """Files by their absolute paths at the driver. Ray's `working_dir` has a copy of each."""

    files: list[Path]
    programs: list[Path]
    import_folders: list[Path]

    @classmethod
    def of(cls, components: Components) -> "Shipment":
        """Only what a score depends on: a whole project would hold keys and held-out answers."""
        settings, root = components.models.settings, components.root
        codes = [code_of(name, settings, components.objects, root) for name in code_names(settings)]
        found = {Path(os.path.normpath(root / path)) for code in codes for path in code.files}
        files = sorted(file for file in found if not _is_installed(file))
        folders = [Path(folder).absolute() for folder in [".", *sys.path]]
        return cls(
            files=files,
            programs=[file for file in files if os.access(file, os.X_OK)],
            import_folders=[f for f in folders if any(file.is_relative_to(f) for file in files)],
        )

    def pack(self, folder: Path) -> None:
        (folder / FOLDER).mkdir()
        for file in self.files:
            _copy_of(file, folder).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(file, _copy_of(file, folder))

    def unpacked(self, settings: Settings) -> Settings:
        """On a worker. The originals are better where it has them: their data lies beside them."""
        here = Path.cwd()
        copies = {str(file): _copy_of(file, here) for file in self.files}
        has_copies = all(copy.is_file() for copy in copies.values())
        if not has_copies or all(_is_same(Path(file), copy) for file, copy in copies.items()):
            sys.path += map(str, self.import_folders)
            return settings
        sys.path[:0] = [str(_copy_of(folder, here)) for folder in self.import_folders]
        for program in self.programs:
            _copy_of(program, here).chmod(0o755)
        names = {name: getattr(settings, name) for name in portable.SETTINGS}
        moved = {
            setting: portable.with_paths(name, lambda path: str(copies.get(path, path)))
            for setting, name in names.items()
            if name
        }
        return settings.model_copy(update=moved)


def _copy_of(path: Path, folder: Path) -> Path:
    return folder / FOLDER / path.relative_to("/")


def _is_same(file: Path, copy: Path) -> bool:
    return file.is_file() and file.read_bytes() == copy.read_bytes()


def _is_installed(file: Path) -> bool:
    return any(
        file.is_relative_to(place) for place in (sys.prefix, sys.base_prefix, "/usr", "/bin")
    )
