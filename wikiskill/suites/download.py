"""Fetch a benchmark's files from its publisher, once."""

import shutil
import sys
import tarfile
import urllib.request
import zipfile
from collections.abc import Mapping
from pathlib import Path

from wikiskill.core.errors import InputError
from wikiskill.models.providers.weights import cache_folder
from wikiskill.util.hashing import digest


def downloaded(files: Mapping[str, str], remedy: str) -> Path:
    folder = cache_folder() / "data" / digest(dict(files))[:12]
    folder.mkdir(parents=True, exist_ok=True)
    for name, url in files.items():
        if not (folder / name).exists():
            print(f"Downloading {url}", file=sys.stderr)
            try:
                _fetch(url, folder / name)
            except (OSError, tarfile.TarError, zipfile.BadZipFile) as error:
                raise InputError(f"Cannot download {url}: {error}. {remedy}") from None
    return folder


def _fetch(url: str, target: Path) -> None:
    partial = target.with_name(f"{target.name}.partial")
    with urllib.request.urlopen(url, timeout=60) as response, partial.open("wb") as file:
        shutil.copyfileobj(response, file)
    if target.name.endswith(".tar.gz"):
        with tarfile.open(partial) as archive:
            archive.extractall(target.parent, filter="data")
    partial.replace(target)
