import os

import pytest

from citewell_core.errors import Invalid
from citewell_core.sources.paths import files_in, ingest_path


@pytest.fixture
def ingest(as_admin):
    def run(path, text=None, readers=None):
        if text is not None:
            path.parent.mkdir(exist_ok=True)
            path.write_text(text)
        with as_admin() as ctx:
            return ingest_path(ctx, "default", path, readers)

    return run


def test_a_path_is_known_again_and_two_files_of_one_name_stay_two(
    tmp_path, ingest, ingest_pending, found
):
    first = ingest(tmp_path / "a/notes.txt", "Apples are red.")
    other = ingest(tmp_path / "b/notes.txt", "Bananas are yellow.")
    assert first.source_ref != other.source_ref
    assert ingest(tmp_path / "a/notes.txt").id == first.id
    ingest_pending()
    assert ingest(tmp_path / "b/../a/notes.txt") is None
    assert ingest(tmp_path / "a/notes.txt", "Apples are green.").source_ref == first.source_ref
    ingest_pending()
    assert {hit.text for hit in found("fruit")} == {"Apples are green.", "Bananas are yellow."}


def test_an_unchanged_file_still_takes_a_restriction(
    tmp_path, admin_id, ingest, ingest_pending, found, make_user
):
    ingest(tmp_path / "pay.txt", "Salaries.")
    ingest_pending()
    assert ingest(tmp_path / "pay.txt", readers=[f"user:{admin_id}"]) is None
    assert found("salaries", user_id=make_user("viewer")) == []


def test_a_file_that_failed_is_tried_again(tmp_path, ingest, ingest_pending):
    first = ingest(tmp_path / "broken.pdf", "Not a PDF.")
    ingest_pending()
    again = ingest(tmp_path / "broken.pdf")
    assert (again.source_ref, again.number) == (first.source_ref, 2)


def test_names_that_are_not_utf8_stay_apart(tmp_path, ingest):
    revisions = [
        ingest(tmp_path / os.fsdecode(name), "Text.") for name in (b"\xe4.txt", b"\xf6.txt")
    ]
    assert [revision.filename for revision in revisions] == ["%E4.txt", "%F6.txt"]


def test_a_missing_file_is_refused_with_the_cause(tmp_path, ingest):
    with pytest.raises(Invalid, match="No such file"):
        ingest(tmp_path / "gone.txt")


def test_a_folder_yields_its_documents_and_says_what_it_skipped(tmp_path):
    for name in ("a.PDF", "sub/b.docx", "sub/~$b.docx", ".git/c.txt", "Thumbs.db", "tool.exe"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    (tmp_path / "loop").symlink_to(tmp_path)
    contents = files_in(tmp_path)
    assert contents.files == [tmp_path / "a.PDF", tmp_path / "sub/b.docx"]
    skipped = {path.name for path in contents.skipped}
    assert skipped == {"~$b.docx", ".git", "Thumbs.db", "tool.exe", "loop"}
    assert list(files_in(tmp_path / "missing").unreadable) == [tmp_path / "missing"]
