import pytest

from citewell_core.sources import listing
from citewell_core.sync.syncs import NewSync, save_sync
from citewell_core.web_pages.pages import get_page
from support import provider as scripted
from support.website import article

RULES = [f"Rule {n}: visitors sign the book at the harbour office on arrival." for n in range(5)]


@pytest.fixture
async def use(site, provider, chat):
    """Has the model call one tool, approves its card, and returns the step's outcome."""
    await chat.emit("navigate.knowledge.list", {"projectId": "default"})

    async def run(tool, **arguments):
        provider.script(scripted.call(tool, **arguments), "Done.")
        connections = site.connections
        events = await chat.say("Please do it.")
        if events.types[-1] == "confirmation.request":
            assert site.connections == connections, "a preview must contact nobody"
            events = await chat.respond(events.last)
        return events.steps[-1][1]

    return run


async def test_a_web_page_through_its_life(use, site, call, ingest_pending, found):
    url = site.serve("/ferry", article("Ferry times", *RULES))
    assert await use("knowledge_add_url", url=url) == "success"
    [source] = call(listing.list_sources, listing.SourceQuery()).items
    ref = source.ref
    assert await use("knowledge_cancel", ref=ref) == "success"
    assert await use("knowledge_retry", ref=ref) == "success"
    ingest_pending()
    assert await use("knowledge_schedule", ref=ref, schedule="hourly") == "success"
    assert call(get_page, ref).schedule == "hourly"

    async def accept(**answer):
        site.serve("/ferry", **answer)
        assert await use("knowledge_refetch", ref=ref) == "success"
        ingest_pending()
        assert await use("knowledge_page_status", ref=ref) == "success"
        assert await use("knowledge_accept_change", ref=ref) == "success"
        ingest_pending()

    await accept(body=article("Closed", "The ferry no longer runs."))
    assert "no longer" in found("ferry")[0].text
    assert await use("knowledge_revert", ref=ref, revision=2) == "success"
    ingest_pending()
    await accept(status=404)
    assert found("ferry") == []
    assert await use("knowledge_trash") == await use("knowledge_restore", ref=ref) == "success"
    assert "harbour" in found("ferry")[0].text
    assert await use("knowledge_cancel", ref=ref) != "success"


async def test_tags_are_added_and_removed_one_by_one(use, call, upload):
    ref = upload("a.txt", "Text.", tags=["hr", "old"])
    assert await use("knowledge_edit", ref=ref, add_tags=["New"], remove_tags=["old"]) == "success"
    assert call(listing.get_source, ref).tags == ["hr", "new"]


async def test_sitemaps_and_syncs(use, site, call, tmp_path):
    assert await use("knowledge_add_sitemap", url=site.serve("/s", site.url("/a"))) == "success"
    assert call(listing.list_sources, listing.SourceQuery()).items[0].url == site.url("/a")
    call(save_sync, NewSync(folder=str(tmp_path)))
    assert await use("knowledge_syncs") == "success"
