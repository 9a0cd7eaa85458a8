"""A synced folder and a page's text, for the tests of syncs, web pages and sitemaps."""

import pytest

from citewell_core.sources import listing
from citewell_core.sources.schemas import SourceQuery
from citewell_core.sync import syncs
from citewell_core.sync.mirror import mirror
from citewell_core.sync.syncs import NewSync


@pytest.fixture
def folder(tmp_path):
    root = tmp_path.resolve() / "shared"
    (root / "hr").mkdir(parents=True)
    for name in ("apples", "boats", "hr/salaries", "hr/leave"):
        (root / f"{name}.txt").write_text(f"All about {name}.")
    return root


@pytest.fixture
def sync(call, folder):
    call(syncs.save_sync, NewSync(folder=str(folder)))
    return call(syncs.open_sync, NewSync(folder=str(folder)))


@pytest.fixture
def run(installation, sync, ingest_pending):
    def one_pass():
        report = mirror(installation, sync, watching=False)
        ingest_pending()
        return report

    assert one_pass().counts == {"added": 4}
    return one_pass


@pytest.fixture
def sources(call):
    return lambda: {each.filename: each for each in call(listing.list_sources, SourceQuery()).items}


@pytest.fixture
def text(found):
    return lambda: " ".join(hit.text for hit in found("ferry leaves", top_k=20))
