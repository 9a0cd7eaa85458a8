import json
import os
import threading
from contextlib import closing

import pytest

from citewell_assistant.calls import Requester, ToolContext
from citewell_assistant.dispatcher import Dispatcher, permitted_tools
from citewell_core.documentation.manual import manual
from citewell_core.ingestion.indexing import serving
from support.special_providers import SOURCE, error, report
from support.waiting import wait_for
from support.website import article


@pytest.fixture
def use(installation, admin_id):
    dispatcher, requester = Dispatcher(installation), Requester(user_id=admin_id)
    return lambda tool, query: dispatcher.call(requester, tool, {"query": query})


def test_only_the_manual_needs_no_set_up(as_admin, admin_id):
    with as_admin() as ctx:
        tools = permitted_tools(ToolContext.of(ctx, Requester(user_id=admin_id)))
    optional = {"documentation_search", "website_search", "web_search", "get_knowledge"}
    assert optional & {tool.name for tool in tools} == {"documentation_search"}


async def test_a_web_search_is_one_call_and_keeps_its_sources(special_provider, use):
    special_provider.answer = report("High tide is at noon. " * 1000)
    result = await use("web_search", "When is high tide?")
    assert result.untrusted and "High tide is at noon." in result.text
    assert result.text.endswith(f"Sources:\n- Tide tables: {SOURCE['url']}")
    [request] = special_provider.requests
    assert (request["input"], request["store"]) == ("When is high tide?", False)


async def test_no_web_search_follows_a_restricted_source(
    special_provider, installation, admin_id, upload
):
    ref = upload("pay.txt", "Salaries.", readers=[f"user:{admin_id}"])
    requester = Requester(user_id=admin_id, seen_refs=frozenset({ref}))
    result = await Dispatcher(installation).call(requester, "web_search", {"query": "Salaries."})
    assert result.outcome == "denied" and "restricted source" in result.text
    assert special_provider.requests == []


async def test_a_web_search_can_use_the_chat_provider(special_provider, use, monkeypatch):
    monkeypatch.setenv("CITEWELL_LLM_MODEL", "chatter")
    for name in ("BASE_URL", "API_KEY"):
        monkeypatch.setenv(f"CITEWELL_LLM_{name}", os.environ[f"CITEWELL_WEB_SEARCH_{name}"])
        monkeypatch.delenv(f"CITEWELL_WEB_SEARCH_{name}")
    assert "noon" in (await use("web_search", "tides")).text


async def test_a_failed_web_search_says_why(special_provider, use):
    for answer, words in [
        (error(500, "Overloaded"), "Overloaded"),
        (report("", status="failed", error={"code": "server_error", "message": "Down"}), "Down"),
        (report(""), "no report"),
    ]:
        special_provider.answer = answer
        result = await use("web_search", "tides")
        assert result.outcome == "failed" and words in result.text
    assert len(special_provider.requests) == 3


async def test_a_web_search_has_a_time_limit(special_provider, use, monkeypatch):
    monkeypatch.setenv("CITEWELL_WEB_SEARCH_SECONDS", "1")
    special_provider.stalls.set()
    assert "within 1 seconds" in (await use("web_search", "tides")).text


async def test_the_manual_answers_before_it_is_embedded_and_is_embedded_once(
    use, installation, home, monkeypatch
):
    monkeypatch.setattr("citewell_core.documentation.library._READ_SECONDS", 120)
    with installation.transaction() as db:
        kind = type(serving(installation, db).embedder)
    may_embed, embed, embedded = threading.Event(), kind.embed_passages, []

    def embed_later(self, name, texts):
        may_embed.wait(120)
        embedded.append(name)
        return embed(self, name, texts)

    monkeypatch.setattr(kind, "embed_passages", embed_later)
    result = await use("documentation_search", "How do I restore a backup?")
    may_embed.set()
    assert json.loads(result.text)["items"][0]["page"] == "docs/backup.md"

    wait_for((home / "cache" / "manual.npz").exists)
    embedded.clear()
    with closing(manual(installation)) as restarted:
        found = restarted.search("Can I speak into a microphone instead of typing?")
    assert found.items[0].page == "docs/dictation-and-web-search.md"
    assert embedded == []


async def test_a_website_is_read_from_its_sitemap_and_links(site, use, monkeypatch):
    monkeypatch.setattr("citewell_core.documentation.library._READ_SECONDS", 120)
    targets = ("boats", "/shop", "gone", "a.pdf", "./", "staff", "moved")
    links = "".join(f'<a href="{to}">More</a>' for to in targets)
    site.serve("/robots.txt", "User-agent: *\nDisallow: /help/staff")
    staff = site.serve("/help/staff/prices", article("Dinghy price", "The dinghy price for staff."))
    site.serve("/help/moved", status=302, Location=staff)
    site.serve("/help", status=301, Location="/help/")
    site.serve("/help/", article("Help", "Welcome to the harbour.", links))
    boats = site.serve("/help/boats", article("Boats", "A dinghy costs ten crowns a day."))
    tides = site.serve("/help/tides", article("Tides", "High water is at noon."))
    site.serve("/sitemap.xml", f"{tides}\n{site.url('/shop')}", content_type="text/plain")
    monkeypatch.setenv("CITEWELL_WEBSITE_URL", site.url("/help"))

    for query, page in [("dinghy price", boats), ("When is high water?", tides)]:
        result = await use("website_search", query)
        assert result.untrusted and json.loads(result.text)["items"][0]["page"] == page
        assert "for staff" not in result.text
    fetched = [path for path, _ in site.requests]
    assert len(fetched) == len(set(fetched))
    assert not {"/shop", "/help/a.pdf", "/help/staff"} & set(fetched)


@pytest.mark.parametrize(("closed", "words"), [("/other", "503"), ("/", "robots.txt")])
async def test_a_website_that_is_down_or_closed_says_so(site, use, monkeypatch, closed, words):
    site.serve("/robots.txt", f"User-agent: *\nDisallow: {closed}")
    monkeypatch.setenv("CITEWELL_WEBSITE_URL", site.serve("/", status=503))
    result = await use("website_search", "tides")
    assert result.outcome == "failed" and words in result.text
