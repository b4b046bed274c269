"""Find, download and convert the weights behind a `local:` spec."""

import importlib.util
import json
import os
import sys
from pathlib import Path

from filelock import FileLock

from wikiskill.core.errors import InputError, missing_extra
from wikiskill.util.text import one_line

CONVERTIBLE = {("llama", 49152), ("smollm3", 128256)}
"""The model types and vocabulary sizes of SmolLM2 and SmolLM3."""


def cache_folder() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "wikiskill"


def check_installed() -> None:
    if not all(map(importlib.util.find_spec, ("xllamacpp", "gguf", "huggingface_hub"))):
        raise missing_extra("A local: model", "local")


def gguf_file(source: str) -> Path:
    """For a GGUF file, `OWNER/REPO/FILE.gguf`, a GGUF repository or a SmolLM repository."""
    path = Path(source).expanduser()
    if path.is_file():
        with path.open("rb") as file:
            if file.read(4) != b"GGUF":
                raise InputError(f"{path} is not a GGUF file. Give local: a model in that format.")
        return path
    slashes_needed = 2 if source.endswith(".gguf") else 1
    if source.count("/") < slashes_needed or source.startswith(("/", ".", "~")):
        raise InputError(f"There is no file {source}. Give local: a GGUF file or OWNER/REPOSITORY.")
    target = cache_folder() / f"{source.replace('/', '--').removesuffix('.gguf')}.gguf"
    target.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(target.with_suffix(".lock")):
        if not target.exists():
            try:
                _fetch(source, target)
            except InputError:
                raise
            except Exception as error:
                raise InputError(
                    f"Cannot get {source} from Hugging Face: {one_line(str(error))} "
                    "Check the name, the connection and the free disk space."
                ) from None
    return target


def _fetch(source: str, target: Path) -> None:
    from huggingface_hub import hf_hub_download, list_repo_files, snapshot_download

    owner, name, *file = source.split("/", 2)
    repository = f"{owner}/{name}"
    if not file and "gguf" in name.lower():
        files = [file for file in list_repo_files(repository) if file.endswith(".gguf")]
        file = sorted(files, key=lambda file: ("q4_k_m" not in file.lower(), file))[:1]
    if file:
        target.unlink(missing_ok=True)
        target.symlink_to(hf_hub_download(repository, file[0]))
        return
    config = json.loads(Path(hf_hub_download(repository, "config.json")).read_bytes())
    if (config.get("model_type"), config.get("vocab_size")) not in CONVERTIBLE:
        raise InputError(
            f"Only SmolLM2 and SmolLM3 are converted from safetensors. Use a GGUF of {source}."
        )
    folder = snapshot_download(
        repository, allow_patterns=["*.json", "*.safetensors"], ignore_patterns=["*/*"]
    )
    print(f"Converting {source} to GGUF. This happens once.", file=sys.stderr)
    from wikiskill.models.providers.convert import convert

    convert(Path(folder), target)
