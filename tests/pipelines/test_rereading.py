"""A warning tells the user to change a setting and add the file again, so that must work."""

import shutil
from contextlib import closing
from pathlib import Path

import pytest

from citewell_core.ingestion import bells
from citewell_core.ingestion.rereading import announce_reading
from citewell_core.sources.paths import ingest_path
from citewell_core.sync.mirror import mirror
from citewell_core.sync.syncs import NewSync, open_sync

PARTLY_SCANNED = Path(__file__).parents[1] / "knowledge/cases/files/r15_text_then_scan.pdf"

pytestmark = pytest.mark.usefixtures("endpoint")


@pytest.fixture
def change(installation):
    def apply(**settings):
        installation.settings = installation.settings.model_copy(update=settings)

    apply(ocr=False)
    return apply


@pytest.fixture(params=["ingest", "sync"])
def take_in(request, change, tmp_path, installation, as_admin, ingest_pending):
    """Takes in a partly scanned file and a plain one, and tells how many were queued."""
    folder = tmp_path.resolve() / "papers"
    folder.mkdir()
    shutil.copy(PARTLY_SCANNED, folder)
    (folder / "plain.txt").write_text("Otters swim.")

    def run():
        with as_admin() as ctx:
            sync = open_sync(ctx, "default", NewSync(folder=str(folder)))
            if request.param == "ingest":
                queued = [path for path in folder.iterdir() if ingest_path(ctx, "default", path)]
        if request.param == "sync":
            queued = mirror(installation, sync, watching=False).queued
        ingest_pending()
        return len(queued)

    assert run() == 2
    return run


def test_unread_pages_are_read_again_once_per_change_of_settings(take_in, change):
    assert take_in() == 0
    change(tesseract_languages="rus")
    assert take_in() == 1
    assert take_in() == 0


def test_a_running_servers_settings_count_and_not_the_commands(take_in, change, installation):
    with closing(bells.Bell(installation, bells.POOL)):
        announce_reading(installation)
        change(tesseract_languages="rus")
        assert take_in() == 0
        announce_reading(installation)
        change(tesseract_languages=None)
        assert take_in() == 1
