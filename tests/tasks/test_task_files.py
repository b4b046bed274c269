import json
from pathlib import Path

import openpyxl
import pytest
import yaml
from conftest import cli, write, write_csv
from scripted import tickets

from wikiskill.core.errors import InputError
from wikiskill.core.settings import Settings
from wikiskill.tasks.reader import read_tasks

ROWS = [
    {"id": "T-1000", "text": 'Café, "now";\nplease', "label": "no"},
    {"id": "007", "text": "Plain", "label": "1.10"},
    {"id": "T-1002", "text": "Third", "label": "yes"},
]
EXPECTED = [tuple(row.values()) for row in ROWS]


def read(path, **settings):
    return [(t.id, t.input, t.answer) for t in read_tasks(Path(path), Settings(**settings)).tasks]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252"])
@pytest.mark.parametrize("delimiter", ",;\t")
def test_csv_as_excel_saves_it(encoding, delimiter):
    clean = Path(write_csv("a.csv", ROWS, delimiter=delimiter)).read_bytes().decode()
    header, _, body = clean.partition("\r\n")
    messy = (
        f"Tickets, March{delimiter * 2}\r\n\r\n{header.upper()}\r\n{delimiter * 2}\r\n{body}\r\n"
    )
    Path("b.csv").write_bytes(messy.encode(encoding))
    assert read("b.csv") == EXPECTED


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.json", json.dumps(ROWS)),
        ("a.json", json.dumps({"note": "x", "examples": ROWS}, indent=1)),
        ("a.jsonl", "\ufeff" + "\r\n\r\n".join(map(json.dumps, ROWS))),
        (
            "a.yaml",
            yaml.safe_dump(ROWS)
            .replace("'no'", "no")
            .replace("'007'", "007")
            .replace("'1.10'", "1.10"),
        ),
    ],
)
def test_documents(name, text):
    assert read(write(name, text)) == EXPECTED


def test_a_workbook_with_a_title_and_a_sheet_of_notes():
    book = openpyxl.Workbook()
    book.active.append(["Read me"])
    sheet = book.create_sheet("Data")
    for row in [["Tickets"], [], ["ID", "Text", "Label"], *EXPECTED, [4.0, "Number", 2.0]]:
        sheet.append(row)
    book.save("a.xlsx")
    assert read("a.xlsx") == [*EXPECTED, ("4", "Number", "2")]

    sheet.append(["x", "y", "=1+1"])
    book.save("a.xlsx")
    with pytest.raises(InputError, match="formula"):
        read("a.xlsx")


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", b"foo,bar,baz\n1,2,3\n", "'foo', 'bar', 'baz'.*--input COLUMN --answer COLUMN"),
        ("a.csv", b"text,team,queue\n1,2,3\n", "--answer COLUMN"),
        ("a.csv", b"text,label\na,b\nc,d\ne,f,g\n", "row 4 has 3 cells"),
        ("a.csv", b'text,label\n"a,b\nc,d\n', "quote"),
        ("a.csv", b"text,label,split\na,b,later\n", "row 2 is 'later'"),
        (
            "a.csv",
            b"text,label,file\na,b,../secret\n",
            "names the file '../secret', which is not in",
        ),
        ("a.csv", b"text,label\n\xef\xf0\xe8\xe2\xe5\xf2,\xe4\xe0\n", "--encoding"),
        ("a.csv", b"", "no tasks"),
        ("a.csv", b"id,text,label\n1,,a\n2,,b\n", "Every row lacks 'text' or 'label'"),
        ("a.xlsx", b"PK\x03\x04junk", "not a whole"),
        ("a.jsonl", b'{"input": "a"}\n{"input": ', "line 2"),
        ("a.json", b"[" * 100_000, "nested"),
        ("a.yaml", b"[" * 100_000, "nest"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_bad_file_is_refused_with_its_cause(name, content, message):
    Path(name).write_bytes(content)
    with pytest.raises(InputError, match=message):
        read(name)


def test_the_audit_comes_before_any_spending():
    rows = [*tickets(20), tickets()[0] | {"id": "twin", "label": "legal"}]
    notes = cli("init", "w", "--tasks", write_csv("a.csv", rows)).stdout
    for finding in (
        "1 duplicate",
        "Conflicting answers",
        "Rare labels, with under 5 tasks: legal",
        "Too few rows",
    ):
        assert finding in notes
