"""Read GeoQuery in the format of text2sql-data: queries, each with several questions."""

import json
import random
import re
import sqlite3
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from wikiskill.core.settings import Settings
from wikiskill.core.task import Split, Task
from wikiskill.suites.files import find
from wikiskill.suites.geoquery.grader import FILE_NAME
from wikiskill.suites.sampling import fill
from wikiskill.system.database import QueryError, Row, run_query
from wikiskill.tasks.reader import TaskSource


def geoquery(
    data: Path, settings: Settings, sizes: dict[Split, int], gold_sql: bool = True
) -> TaskSource:
    """One question for each query. Without `gold_sql`, a task holds only the expected rows."""
    database = find(data, "geography*.sqlite")[0]
    queries = json.loads(find(data, "geography.json")[0].read_bytes())
    source = TaskSource()
    stored = source.attach(database)
    draw = random.Random(settings.seed)
    by_question: dict[str, Task] = {}
    for number, query in enumerate(queries, 1):
        for question, sql in _questions(query, draw):
            if question not in by_question and (rows := _gold_rows(database, sql)):
                by_question[question] = Task(
                    id=f"query-{number}",
                    input=question,
                    answer=sql if gold_sql else "",
                    files={FILE_NAME: stored},
                    data={"rows": [list(row) for row in rows]},
                    group=f"query-{number}",
                )
                break
    tasks = list(by_question.values())
    draw.shuffle(tasks)
    fill(source, tasks, sizes)
    return source


def _questions(query: dict[str, Any], draw: random.Random) -> Iterator[tuple[str, str]]:
    """Each question with its SQL, in a random order."""
    examples = {variable["name"]: variable["example"] for variable in query["variables"]}
    for sentence in draw.sample(query["sentences"], len(query["sentences"])):
        values = examples | {name: value for name, value in sentence["variables"].items() if value}
        yield _filled(sentence["text"], values), _filled(query["sql"][0], values)


def _filled(template: str, values: dict[str, str]) -> str:
    return re.sub(r"\w+", lambda word: values.get(word[0], word[0]), template)


def _gold_rows(database: Path, sql: str) -> list[Row]:
    """Empty for a query that fails. One that returns nothing is as useless: wrong ones match it."""
    try:
        return run_query(database, sql)
    except QueryError:
        return []
    except sqlite3.Error as error:
        raise ValueError(f"cannot read {database.name}: {error}") from None
