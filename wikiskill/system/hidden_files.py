"""Files that arrive in an attempt's folder once the agent has finished."""

import shutil
from collections.abc import Mapping
from pathlib import Path, PurePosixPath


def put_in_place(files: Mapping[str, bytes], folder: Path) -> None:
    """Whatever the agent left in their way goes, so that no link leads a write elsewhere."""
    for name, content in files.items():
        path = folder
        for part in PurePosixPath(name).parts[:-1]:
            path = path / part
            if path.is_symlink() or not path.is_dir():
                _remove(path)
                path.mkdir()
        path = folder / name
        _remove(path)
        path.write_bytes(content)
        if content.startswith(b"#!"):
            path.chmod(0o755)


def _remove(path: Path) -> None:
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)
