"""SpreadsheetBench: edit a workbook from the shell, and be judged on the target cells' values."""

import asyncio
import datetime
import math
import re
import shutil
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from wikiskill.core.errors import InputError, RunError
from wikiskill.core.task import Task
from wikiskill.core.trace import Grade
from wikiskill.environments import EnvironmentContext
from wikiskill.environments.folder import Folder

_RANGE = re.compile(r"\s*(?:(.+?)!)??'?\$?([A-Z]+\$?\d*(?::\$?[A-Z]*\$?\d*)?)'?\s*(?:,|$)")
_EXCEL_EPOCH = datetime.datetime(1899, 12, 30)
_RECALCULATE = "soffice --headless --convert-to xlsx --outdir recalculated output.xlsx"


class Spreadsheet(Folder):
    """An environment in which the agent edits a workbook, compared with a golden one."""

    instructions = (
        "The workbook is input.xlsx in your folder. Python with openpyxl is installed. "
        "Save the changed workbook as output.xlsx, then finish."
    )

    def __init__(self, task: Task, context: EnvironmentContext) -> None:
        if not shutil.which("soffice"):
            raise InputError(
                "Spreadsheet tasks need LibreOffice to recalculate. Install it (soffice)."
            )
        super().__init__(task, context)
        self._golden = context.root / task.hidden["golden"]
        self._position = task.data["position"]

    async def grade(self, answer: str) -> Grade:
        output = self.folder / "output.xlsx"
        if _is_plain_file(output) and await asyncio.to_thread(_lacks_results, output):
            finished = await self.sandbox.run(_RECALCULATE, self.folder, 180)
            output = self.folder / "recalculated" / "output.xlsx"
            if finished.code is None:
                return Grade(score=0, feedback="The workbook took too long to recalculate.")
            if not output.exists() and "could not be loaded" not in finished.stderr:
                raise RunError(f"LibreOffice failed: {finished.last_words}. Check that it starts.")
        # A link could point at the golden file, which this process can read.
        if not _is_plain_file(output):
            return Grade(score=0, feedback="There is no readable output.xlsx.")
        difference = await asyncio.to_thread(first_difference, self._golden, output, self._position)
        return Grade(score=not difference, feedback=difference or "All target cells match.")


def _is_plain_file(path: Path) -> bool:
    return path.is_file() and path.resolve() == path


def _load(path: Path, computed: bool = True) -> Any:
    """None if it is not a workbook. A damaged one can raise nearly anything."""
    import openpyxl

    try:
        with warnings.catch_warnings(action="ignore"):
            return openpyxl.load_workbook(path, data_only=computed)
    except Exception:
        return None


def _lacks_results(path: Path) -> bool:
    """openpyxl saves formulas without their results. An empty text result is typed `str`."""
    values = _load(path)
    formulas = _load(path, computed=False)
    if not values or not formulas:
        return False
    for sheet in formulas.worksheets:
        for cell in sheet._cells.values():
            if cell.data_type == "f":
                saved = values[sheet.title][cell.coordinate]
                if saved.value is None and saved.data_type == "n":
                    return True
    return False


def first_difference(golden: Path, output: Path, position: str) -> str:
    wanted = _load(golden)
    got = _load(output)
    if got is None:
        return "output.xlsx is not a workbook."
    for name, cells in _RANGE.findall(position):
        sheet = name.strip("'") or wanted.sheetnames[0]
        if sheet not in got.sheetnames:
            return f"The sheet {sheet} is missing."
        for cell in _flat(wanted[sheet][cells.replace("$", "")]):
            value = got[sheet][cell.coordinate].value
            if _comparable(value) != _comparable(cell.value):
                return f"{sheet}!{cell.coordinate} is {value!r} and should be {cell.value!r}."
    return ""


def _flat(cells: Any) -> Iterator[Any]:
    if isinstance(cells, tuple):
        for part in cells:
            yield from _flat(part)
    else:
        yield cells


def _comparable(value: Any) -> Any:
    """The official rules: two decimals, whole days, no seconds, and empty text as no value."""
    if isinstance(value, datetime.datetime):
        return round((value - _EXCEL_EPOCH) / datetime.timedelta(days=1), 0)
    if isinstance(value, datetime.time):
        return value.strftime("%H:%M")
    try:
        number = round(float(value), 2)
    except (TypeError, ValueError):
        return value or None
    return value if math.isnan(number) else number
