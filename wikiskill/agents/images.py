"""A task's images, as a model's message carries them."""

import base64
from pathlib import Path

from wikiskill.core.errors import InputError
from wikiskill.core.task import Task

MAX_BYTES = 20_000_000
_SENT = {".png": "png", ".jpg": "jpeg", ".jpeg": "jpeg", ".gif": "gif", ".webp": "webp"}
_OTHER_IMAGES = (".bmp", ".tif", ".tiff", ".heic", ".avif")


def image_names(task: Task) -> list[str]:
    return [name for name in task.files if name.lower().endswith((*_SENT, *_OTHER_IMAGES))]


def data_url(file: Path) -> str:
    kind = _SENT.get(file.suffix.lower())
    if kind is None or file.stat().st_size > MAX_BYTES:
        raise InputError(f"No model takes {file.name}. Save it as a PNG or a JPEG of under 20 MB.")
    return f"data:image/{kind};base64,{base64.b64encode(file.read_bytes()).decode()}"
