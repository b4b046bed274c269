import io
import json
import socket
import tarfile
import threading

import pytest

from wikiskill import InputError
from wikiskill.core.settings import Settings
from wikiskill.suites.benchmark import Benchmark
from wikiskill.suites.download import downloaded
from wikiskill.util.hashing import digest


@pytest.fixture
def source(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    return tmp_path / "source"


def pack(path, member):
    with tarfile.open(path, "w:gz") as archive:
        entry = tarfile.TarInfo(member)
        entry.size = 2
        archive.addfile(entry, io.BytesIO(b"hi"))


def test_a_file_in_the_cache_is_not_fetched_again(source, tmp_path):
    files = {"a.txt": source.as_uri()}
    folder = tmp_path / "cache/wikiskill/data" / digest(files)[:12]
    folder.mkdir(parents=True)
    (folder / "a.txt").write_text("kept")
    assert (downloaded(files, "") / "a.txt").read_text() == "kept"


def test_a_broken_archive_gives_the_remedy_and_is_fetched_again(source):
    files = {"a.tar.gz": source.as_uri()}
    source.write_text("<html>")
    with pytest.raises(InputError, match=r"(?s)Cannot download .* Get it by hand\."):
        downloaded(files, "Get it by hand.")
    pack(source, "data/a.txt")
    assert (downloaded(files, "") / "data/a.txt").read_text() == "hi"


def test_an_archive_cannot_write_outside_its_folder(source, tmp_path):
    pack(source, "../escaped.txt")
    with pytest.raises(InputError, match="outside the destination"):
        downloaded({"a.tar.gz": source.as_uri()}, "")
    assert list(tmp_path.rglob("escaped.txt")) == []


def test_a_body_that_ends_early_is_not_kept(source):
    with socket.create_server(("127.0.0.1", 0)) as listener:

        def answer():
            with listener.accept()[0] as connection:
                connection.recv(10_000)
                connection.sendall(b"HTTP/1.1 200 OK\r\nContent-Length: 1000\r\n\r\nsix by")

        threading.Thread(target=answer).start()
        with pytest.raises(InputError, match="Cannot download"):
            downloaded({"a.json": f"http://127.0.0.1:{listener.getsockname()[1]}/a"}, "")
    assert not list(source.parent.glob("cache/**/a.json"))


def test_hotpotqa_has_a_mirror_in_another_form(source):
    context = {"title": ["Otter"], "sentences": [["It swims."]]}
    row = {"id": "1", "question": "Who swims?", "answer": "Otter", "type": "x", "context": context}
    source.write_text(json.dumps([row]))
    benchmark = Benchmark.named("hotpotqa")
    assert benchmark.mirror
    places = {
        "download": {"a": f"{source.as_uri()}-gone"},
        "mirror": {"hotpot.json": source.as_uri()},
    }
    found = benchmark.model_copy(update=places).load(Settings(), None)
    assert b"Otter: It swims." in found.content(found.tasks[0].hidden["passages"])
