import io
import tarfile

import pytest

from wikiskill import InputError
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
