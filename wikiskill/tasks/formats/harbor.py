"""Harbor's task folders. The agent gets neither tests/, solution/ nor environment/skills/."""

import re
import tomllib
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from typing import Any

from wikiskill.core.checks import Check, Container
from wikiskill.tasks.formats.case import Case, mapping, number
from wikiskill.tasks.formats.chat import Chat
from wikiskill.tasks.formats.dockerfile import Layout, read_dockerfile
from wikiskill.tasks.formats.files import folders_with, read_text
from wikiskill.tasks.row_files import files_under
from wikiskill.tasks.table import cell_text

_CANARY = re.compile(r"(?i)\A(?:\s*(?:<!--[^\n]*canary[^\n]*-->|#[^\n]*canary[^\n]*))+")
_DOWNLOADS = re.compile(r"(?m)^[^#\n]*\b(?:apt-get|apt|apk|pip3?|uvx?|curl|wget|npm|npx|pytest)\b")


def fits(path: Path) -> bool:
    return any(folders_with(path, ["task.toml"]))


def cases(path: Path) -> Iterator[Case]:
    for folder in folders_with(path, ["task.toml"]):
        name = folder.relative_to(path).as_posix() if folder != path else folder.name
        case = Case(name, id=name)
        try:
            config = tomllib.loads(read_text(folder / "task.toml"))
        except tomllib.TOMLDecodeError as error:
            raise ValueError(f"{name}/task.toml is not valid TOML ({error}). Correct it") from None
        if config.get("steps"):
            case.obstacles.append("several steps")
        elif any(folder.glob("environment/docker-compose.y*ml")):
            case.obstacles.append("a docker-compose file")
        elif not (folder / "tests/test.sh").is_file():
            case.obstacles.append("no tests/test.sh")
        else:
            _read(folder, config, case)
        yield case


def _read(folder: Path, config: dict[str, Any], case: Case) -> None:
    environment = mapping(config.get("environment"), f"[environment] in {case.place}/task.toml")
    verifier = mapping(config.get("verifier"), f"[verifier] in {case.place}/task.toml")
    case.remarks.append("Each agent's time limit is --agent-timeout, not that of task.toml.")
    case.chat = Chat.of(_CANARY.sub("", read_text(folder / "instruction.md")))
    seconds = number(verifier.get("timeout_sec"), f"timeout_sec in {case.place}")
    case.checks = [Check(kind="reward", seconds=seconds)]
    for name, file in files_under(folder, "tests").items():
        case.hidden[f"{Container.AFTER}{name}"] = _with_plain_newlines(file)
    if verifier.get("env") or environment.get("env"):
        case.ignored.append("`env` in task.toml")
    if environment.get("mcp_servers"):
        case.obstacles.append("an MCP server")
    found = files_under(folder, "environment")
    context = {name.removeprefix("environment/"): file for name, file in found.items()}
    if any(name.startswith("skills/") for name in context):
        case.remarks.append(
            "The tasks' environment/skills/ are left out, as they would spoil the baseline."
        )
    context = {name: file for name, file in context.items() if not name.startswith("skills/")}
    image = cell_text(environment.get("docker_image"))
    layout = Layout(needs_image=True)
    if "Dockerfile" in context:
        layout = read_dockerfile(read_text(context["Dockerfile"]), context)
        case.hidden |= {f"{Container.BUILD}{name}": file for name, file in context.items()}
    elif not image:
        case.obstacles.append("no Dockerfile and no docker_image")
    layout.workdir = cell_text(environment.get("workdir")) or layout.workdir or "/app"
    installs = _DOWNLOADS.search(read_text(folder / "tests/test.sh"))
    container = Container(
        workdir=layout.workdir,
        image=image,
        needs_image=bool(image or installs) or not layout.can_be_mounted,
        has_network=environment.get("allow_internet", True) is not False,
    )
    if not container.needs_image:
        container = container.model_copy(
            update={"folders": layout.folders, "variables": layout.variables}
        )
        for place, file in layout.files.items():
            if PurePosixPath(place).is_relative_to(layout.workdir):
                case.files[PurePosixPath(place).relative_to(layout.workdir).as_posix()] = file
            else:
                case.hidden[f"{Container.BEFORE}{place.lstrip('/')}"] = file
    case.data = container.as_data()


def _with_plain_newlines(file: Path) -> Path | bytes:
    """A script that git checked out on Windows would not run."""
    return read_text(file).encode() if file.suffix == ".sh" else file
