"""promptfoo's tests: the rows of a CSV file, or entries with `vars` and `assert`."""

import math
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import product
from pathlib import Path
from typing import Any

from wikiskill.tasks import names
from wikiskill.tasks.columns import input_text
from wikiskill.tasks.formats import promptfoo_assertions
from wikiskill.tasks.formats.case import Case, listed, mapping, number
from wikiskill.tasks.formats.chat import Chat
from wikiskill.tasks.formats.files import read_yaml
from wikiskill.tasks.formats.promptfoo_text import UnsupportedError, filled, from_file
from wikiskill.tasks.table import Table, cell_text

MAX_COMBINATIONS = 1000
_NOT_HONOURED = ("transform", "transformVars", "postprocess", "assertScoringFunction")


def fits(table: Table, path: Path) -> bool:
    return "vars" in table.columns or any(name.startswith("__expected") for name in table.columns)


def cases(table: Table, path: Path) -> Iterator[Case]:
    suite = Suite(path.parent)
    for test, place in tests_in(table, path):
        for case in suite.cases(test, place):
            case.remarks.append(
                "The tests' variables are the input. To use your prompt, name the config instead."
            )
            yield case


def tests_in(table: Table, path: Path) -> Iterator[tuple[dict[str, Any], str]]:
    """A table from YAML holds only texts, and promptfoo tells 7 from "7"."""
    typed = read_yaml(path) if path.suffix.lower() in (".yaml", ".yml") else None
    is_same = isinstance(typed, list) and len(typed) == len(table.rows)
    for position, (row, place) in enumerate(table.placed_rows()):
        yield _as_test(mapping(typed[position], place) if typed and is_same else row), place


def _as_test(row: Mapping[str, Any]) -> dict[str, Any]:
    if "vars" in row or "assert" in row:
        return dict(row)
    cells = [cell_text(row[name]) for name in row if name.startswith("__expected")]
    return {
        "vars": {name: row[name] for name in row if not name.startswith("__")},
        "assert": [promptfoo_assertions.from_cell(cell) for cell in cells if cell],
        "options": {"prefix": row.get("__prefix"), "suffix": row.get("__suffix")},
        "threshold": row.get("__threshold"),
    }


@dataclass(frozen=True)
class Suite:
    """What a config's tests share. With no prompt, a test's variables are the input."""

    folder: Path
    prompt: Any = None
    default: Mapping[str, Any] = field(default_factory=dict)
    config: Mapping[str, Any] = field(default_factory=dict)

    def cases(self, test: Mapping[str, Any], place: str) -> Iterator[Case]:
        def merged(name: str) -> dict[str, Any]:
            default = mapping(self.default.get(name), f"`{name}` in defaultTest")
            own = mapping(test.get(name), f"`{name}` in {place}")
            return default | own

        options = {name: value for name, value in merged("options").items() if value}
        assertions = listed(test.get("assert"))
        if not _is_on(options.get("disableDefaultAsserts")):
            assertions = listed(self.default.get("assert")) + assertions
        threshold = test.get("threshold") or self.default.get("threshold")
        fields = {**self.default, **test, **options}
        providers = listed(fields.get("provider") or self.config.get("providers"))
        for variables in _combinations(merged("vars"), options, place):
            case = Case(place, threshold=number(threshold, f"the threshold in {place}"))
            case.obstacles += [f"a `{name}`" for name in _NOT_HONOURED if fields.get(name)]
            if any(isinstance(one, dict) and one.get("transform") for one in providers):
                case.obstacles.append("a provider's `transform`")
            if isinstance(self.prompt, list) and options.keys() & {"prefix", "suffix"}:
                case.ignored.append("a `prefix` or `suffix` around chat messages")
            try:
                values = {name: from_file(value, self.folder) for name, value in variables.items()}
                case.chat = self._chat(self._shown(values, assertions, case), options)
            except UnsupportedError as error:
                case.obstacles.append(str(error))
            else:
                self._add_checks(assertions, values, case)
            yield case

    def _shown(
        self, values: dict[str, Any], assertions: Sequence[Any], case: Case
    ) -> dict[str, Any]:
        """With no prompt to choose among them, a variable that an assertion uses is an answer."""
        if self.prompt is not None:
            return values
        used = set(re.findall(r"\{\{\s*(\w+)", str(assertions)))
        used -= {*names.candidates("input", list(values)), *names.context_columns(list(values))}
        hidden = [name for name in values if name in used]
        if not hidden or len(hidden) == len(values):
            return values
        case.remarks.append(f"Kept from the agent, as an assertion uses it: {', '.join(hidden)}.")
        return {name: value for name, value in values.items() if name not in hidden}

    def _chat(self, values: dict[str, Any], options: Mapping[str, Any]) -> Chat:
        if self.prompt is None:
            prompt = input_text(values, list(values))
        else:
            prompt = filled(self.prompt, {name: filled(v, values) for name, v in values.items()})
        if prompt and isinstance(prompt, str):
            prompt = f"{options.get('prefix', '')}{prompt}{options.get('suffix', '')}"
        return Chat.of(prompt)

    def _add_checks(self, assertions: Sequence[Any], values: dict[str, Any], case: Case) -> None:
        for written in assertions:
            assertion = self._followed(mapping(written, f"an assertion in {case.place}"))
            try:
                value = filled(from_file(assertion.get("value"), self.folder), values)
            except UnsupportedError as error:
                case.ignored.append(f"a `{assertion.get('type')}` assertion with {error}")
            else:
                promptfoo_assertions.add_check(assertion | {"value": value}, case)

    def _followed(self, assertion: dict[str, Any]) -> dict[str, Any]:
        if "$ref" not in assertion:
            return assertion
        found: Any = self.config
        for key in cell_text(assertion["$ref"]).removeprefix("#/").split("/"):
            found = found.get(key) if isinstance(found, dict) else None
        if not isinstance(found, dict):
            raise ValueError(f"`$ref: {assertion['$ref']}` names no assertion in it. Correct that")
        return found


def _is_on(value: Any) -> bool:
    return cell_text(value).lower() == "true"


def _combinations(
    variables: dict[str, Any], options: Mapping[str, Any], place: str
) -> Iterator[dict[str, Any]]:
    """A variable that is a list of texts makes a test for each."""
    expands = not _is_on(options.get("disableVarExpansion"))
    choices = []
    for value in variables.values():
        is_list = isinstance(value, list) and value and isinstance(value[0], str)
        choices.append(value if is_list and expands else [value])
    if math.prod(map(len, choices)) > MAX_COMBINATIONS:
        raise ValueError(f"the lists in {place} make over 1,000 tests. Shorten them")
    for chosen in product(*choices):
        yield dict(zip(variables, chosen, strict=True))
