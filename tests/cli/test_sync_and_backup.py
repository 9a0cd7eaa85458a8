import json
import os
import shutil
import subprocess

from sqlalchemy import update

from citewell_core.database import now
from citewell_core.sources.editing import delete_source
from citewell_core.sources.paths import ingest_path
from citewell_core.web_pages.records import WebPage
from support.serving import COMMAND, citewell, serving
from support.waiting import wait_for
from support.website import article


def test_sync_asks_before_it_empties_a_project(home, tmp_path, found):
    folder = tmp_path / "shared"
    folder.mkdir()
    for name in ("a.txt", "b.txt", "~$a.docx"):
        (folder / name).write_text(f"All about {name}.")
    first = citewell(home, "sync", folder)
    assert first.returncode == 0, first.stderr
    assert "2 added" in first.stdout and "~$a.docx: hidden, lock or system file" in first.stderr

    shutil.rmtree(folder)
    folder.mkdir()
    refused = citewell(home, "sync", folder)
    assert (refused.returncode, "--yes" in refused.stderr, len(found("about"))) == (1, True, 2)

    with subprocess.Popen([*COMMAND, "sync", folder, "--yes", "--watch"]) as watcher:
        try:
            wait_for(lambda: not found("about"))
            (folder / "c.txt").write_text("All about kites.")
            wait_for(lambda: found("kites"))
        finally:
            watcher.terminate()


def test_the_commands_never_open_a_renamed_folder_unasked(home, tmp_path, make_user, found):
    vera, share = make_user("vera"), tmp_path / "share"
    (share / "hr").mkdir(parents=True)
    (share / "hr/pay.txt").write_text("All about pay.")
    assert citewell(home, "sync", share / "hr", "--only-user", "admin").returncode == 0
    (share / "hr").rename(share / "people")
    (share / "people/bonus.txt").write_text("All about bonuses.")
    for text in ("All about higher pay.", "All about pay."):
        (share / "people/pay.txt").write_text(text)
        assert "follows renames" in citewell(home, "ingest", share).stderr

    (share / "public").mkdir()
    shutil.copy(share / "people/pay.txt", share / "public/copy.txt")
    keyboard, terminal = os.openpty()
    os.write(keyboard, b"y\nn\n")
    asked = subprocess.run(
        [*COMMAND, "sync", share], stdin=terminal, capture_output=True, text=True
    )
    os.close(keyboard)
    os.close(terminal)
    assert asked.stderr.count("Keep it hidden?") == 2, asked.stderr
    assert [hit.metadata.filename for hit in found("about", user_id=vera)] == ["copy.txt"]
    opened = citewell(home, "sync", share / "people", "--only-user", "vera")
    assert "This opens 2 restricted source(s) to Vera" in opened.stderr


def test_ingest_counts_a_file_that_it_brings_back_from_the_trash(
    home, tmp_path, call, ingest_pending, found
):
    file = tmp_path / "kites.txt"
    file.write_text("All about kites.")
    call(ingest_path, file)
    ingest_pending()
    call(delete_source, found("kites")[0].metadata.knowledge_ref)
    assert "1 ingested, 0 unchanged" in citewell(home, "ingest", file).stdout
    assert found("kites")


def test_a_server_keeps_folders_and_pages_current_and_can_be_backed_up(
    home, installation, tmp_path, site
):
    folder, archive, new = tmp_path / "shared", tmp_path / "all.tar.gz", tmp_path / "new"
    folder.mkdir()
    url = site.serve("/", article("Ferry", "The ferry leaves at nine."))
    with serving(home) as server, server.client() as client:

        def search():
            return client.post("/project/default/search", json={"query": "ferry leaves"}).json()

        assert citewell(home, "sync", folder, "--save").returncode == 0
        assert "1 ingested" in citewell(home, "ingest", url).stdout
        site.serve("/", article("Ferry", "The ferry leaves at ten."))
        with installation.transaction() as db:
            db.execute(update(WebPage).values(next_fetch_at=now()))
        (folder / "note.txt").write_text("The ferry takes bicycles.")
        wait_for(lambda: all(news in str(search()) for news in ("at ten", "bicycles")), 180)
        assert citewell(home, "backup", archive, CITEWELL_BACKUP_PASSPHRASE="p").returncode == 0
        before = search()

    assert "not an empty folder" in citewell(home, "restore", archive, "--without-key").stderr
    assert citewell(new, "restore", archive, CITEWELL_BACKUP_PASSPHRASE="p").returncode == 0
    after = json.loads(citewell(new, "search", "ferry leaves", "--json").stdout)
    assert [hit["text"] for hit in after["hits"]] == [hit["text"] for hit in before["hits"]]
