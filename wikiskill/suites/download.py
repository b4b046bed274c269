"""Fetch a benchmark's files from its publisher, once."""

import sys
import tarfile
import urllib.request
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
            except (OSError, ValueError, EOFError, tarfile.TarError) as error:
                raise InputError(f"Cannot download {url}: {error}. {remedy}") from None
    return folder


def _fetch(url: str, target: Path) -> None:
    import pooch

    pooch.get_logger().setLevel("WARNING")
    # The target appears last, so that an archive that was not unpacked is fetched again.
    fetched = target.with_name(f"{target.name}.download")
    pooch.retrieve(
        url,
        known_hash=None,
        fname=fetched.name,
        path=fetched.parent,
        downloader=_copy if url.startswith("file:") else None,
    )
    try:
        if target.name.endswith(".tar.gz"):
            # Before Python 3.12, pooch.Untar lets an archive write outside its folder.
            with tarfile.open(fetched) as archive:
                archive.extractall(target.parent, filter="data")
        fetched.replace(target)
    finally:
        fetched.unlink(missing_ok=True)


def _copy(url: str, output: str, _pooch: object) -> None:
    """pooch has no downloader of its own for `file:` addresses."""
    urllib.request.urlretrieve(url, output)
