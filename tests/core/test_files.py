import hashlib
from io import BytesIO

import pytest

from citewell_core import files
from citewell_core.errors import NotFound, TooLarge
from citewell_core.settings import Settings
from citewell_knowledge.parsers.options import Limits, ParseOptions


@pytest.fixture(params=["default", "folder", "s3"])
def storage(request, configure, tmp_path):
    urls = {
        "default": "",
        "folder": str(tmp_path / "else"),
    }
    if request.param in urls:
        configure({"CITEWELL_STORAGE_URL": urls[request.param]})
    else:
        configure(request.getfixturevalue("s3").new_storage())


def test_an_original_is_stored_once_by_its_hash(storage, installation):
    for _ in range(2):
        original = files.store_original(installation, "ref", BytesIO(b"content"))
    assert original == files.Original(hashlib.sha256(b"content").hexdigest(), 7)
    assert len(files.entries(files.originals_folder(installation, "ref"))) == 1
    with files.local_original(installation, "ref", original.hash) as path:
        assert path.read_bytes() == b"content"

    for _ in range(2):
        files.remove(files.source_folder(installation, "ref"))
    with pytest.raises(NotFound):
        files.open_original(installation, "ref", original.hash)


def test_too_large_a_file_leaves_nothing(storage, installation, monkeypatch):
    monkeypatch.setattr(Settings, "parse_options", ParseOptions(limits=Limits(file_bytes=5)))
    with pytest.raises(TooLarge):
        files.store_original(installation, "ref", BytesIO(b"content"))
    assert files.entries(files.originals_folder(installation, "ref")) == []
