from datetime import UTC, datetime, timedelta

import pytest
from pydantic import ValidationError
from sqlalchemy import update

from citewell_core.context import acting_as
from citewell_core.database import now
from citewell_core.errors import Conflict, Denied
from citewell_core.fetching.errors import AddressRefused, FetchFailed
from citewell_core.ingestion import history
from citewell_core.schema import Paging
from citewell_core.sources import listing, reading, trash
from citewell_core.sources.editing import Selection, update_source
from citewell_core.sources.schemas import SourceChanges, SourceQuery
from citewell_core.sources.search import SearchRequest, search_sources
from citewell_core.web_pages import pages
from citewell_core.web_pages.records import WebPage
from citewell_core.web_pages.refetching import any_due, refetch_due
from citewell_core.web_pages.schedules import next_fetch
from citewell_core.web_pages.schemas import NewPage, PageReplacement, ScheduleChoice
from support.ingestions import ingestions
from support.website import article, ferry


@pytest.fixture
def ref(site, call, ingest_pending):
    queued = call(pages.add_page, NewPage(url=site.serve("/ferry", ferry())))
    ingest_pending()
    return queued.ref


@pytest.fixture
def a_day_later(installation, ingest_pending):
    def run():
        with installation.transaction() as db:
            scheduled = update(WebPage).where(WebPage.next_fetch_at.is_not(None))
            db.execute(scheduled.values(next_fetch_at=now()))
        outcomes = refetch_due(installation)
        ingest_pending()
        return dict(outcomes)

    return run


def test_a_page_is_named_after_its_title_and_cited_by_its_address(
    installation, site, ref, call, found
):
    metadata = found("when does the ferry leave")[0].metadata
    assert (metadata.name, metadata.url, metadata.filename) == (
        "Ferry times",
        site.url("/ferry"),
        None,
    )
    page = call(pages.get_page, ref)
    assert (page.schedule, page.next_fetch_at - page.checked_at) == ("daily", timedelta(days=1))
    assert not any_due(installation)


def test_the_charset_of_the_header_is_used(site, call, ingest_pending, found):
    html = article("Lodě", "Loď pluje příliš brzy ráno.").encode("iso-8859-2")
    url = site.serve("/", html, content_type="TEXT/HTML; charset=ISO-8859-2")
    call(pages.add_page, NewPage(url=url))
    ingest_pending()
    assert "Loď pluje příliš brzy" in found("pluje")[0].text


@pytest.mark.parametrize(
    ("answer", "reason"),
    [
        ({"status": 503}, "503 Service Unavailable"),
        ({"body": "%PDF", "content_type": "application/pdf"}, "application/pdf, not a web page"),
        ({"body": "<html><script>draw()</script></html>"}, "JavaScript"),
        ({"body": ""}, "empty"),
    ],
)
def test_a_new_page_that_fails_is_only_in_the_history(
    site, call, ingest_pending, text, answer, reason
):
    call(pages.add_page, NewPage(url=site.serve("/", **answer)))
    ingest_pending()
    [failed] = ingestions(call)
    assert reason in failed.message
    assert call(listing.list_sources, SourceQuery()).items == []

    site.serve("/", ferry())
    call(history.retry_ingestion, failed.id)
    ingest_pending()
    assert "at nine" in text()
    assert call(listing.get_source, failed.ref).problem is None


def test_a_private_address_is_refused_outright(site, call):
    with pytest.raises(AddressRefused):
        call(pages.add_page, NewPage(url=site.url(host="localhost"), live=True))
    assert site.connections == 0


def test_only_changed_text_is_ingested_again(site, ref, call, a_day_later, text):
    assert a_day_later() == {"unchanged": 1}
    site.serve("/ferry", ferry().replace("<body>", "<body><script>visit = 2</script>"))
    assert a_day_later() == a_day_later() == {"unchanged": 1}
    assert site.statuses == [200, 304, 200, 304]
    assert len(ingestions(call)) == 1

    site.serve("/ferry", ferry("ten"))
    assert a_day_later() == {"changed": 1}
    assert "at ten" in text() and "at nine" not in text()


def test_fetching_an_unchanged_page_by_hand_makes_no_revision(
    site, ref, call, ingest_pending, sweep_now, text
):
    def fetch_now(**answer):
        site.serve("/ferry", **answer)
        queued = call(pages.replace_page, ref, PageReplacement()).revision
        ingest_pending()
        return call(history.get_ingestion, queued.id)

    assert fetch_now(status=503).stage == "Failed"
    for _ in range(2):
        ended = fetch_now(body=ferry())
        assert (ended.stage, ended.revision, ended.message) == ("Finished", 1, None)
    sweep_now()
    assert (len(ingestions(call)), text().count("at nine")) == (1, 1)
    assert fetch_now(body=ferry("ten")).revision == 2
    assert "at nine" in str(call(reading.read_knowledge, ref, reading.ChunkQuery(revision=1)))


def test_a_restored_revision_stays_until_the_page_changes_again(
    site, ref, call, a_day_later, ingest_pending, text
):
    site.serve("/ferry", ferry("ten"))
    a_day_later()
    call(history.restore_ingestion, ingestions(call)[-1].id)
    ingest_pending()
    assert (a_day_later(), "at nine" in text()) == ({"unchanged": 1}, True)
    site.serve("/ferry", ferry("six"))
    assert (a_day_later(), "at six" in text()) == ({"changed": 1}, True)


def test_a_page_does_not_turn_live_at_an_address_that_fails(site, ref, call, text):
    with pytest.raises(FetchFailed, match="404"):
        call(pages.replace_page, ref, PageReplacement(url=site.url("/typo"), live=True))
    assert "at nine" in text()


def test_a_change_whose_ingestion_was_cancelled_is_found_again(
    installation, site, ref, call, a_day_later, text
):
    site.serve("/ferry", ferry("ten"))
    with installation.transaction() as db:
        db.execute(update(WebPage).values(next_fetch_at=now()))
    refetch_due(installation)
    call(history.cancel_ingestion, ingestions(call)[0].id)
    assert a_day_later() == {"changed": 1}
    assert "at ten" in text()


@pytest.mark.parametrize(
    ("answer", "kind"),
    [
        ({"status": 404}, "gone"),
        ({"status": 503}, "failing"),
        ({"body": article("Sign in", "Please sign in to continue.")}, "shrunk"),
    ],
)
def test_a_broken_page_keeps_its_content_until_it_recovers(
    site, ref, call, a_day_later, ingest_pending, text, answer, kind
):
    site.serve("/ferry", **answer)
    call(pages.replace_page, ref, PageReplacement())
    ingest_pending()
    assert ingestions(call)[0].stage == "Failed"
    assert a_day_later() == {"problem": 1}
    page = call(pages.get_page, ref)
    assert (page.problem_kind, page.next_fetch_at - page.checked_at) == (kind, timedelta(hours=1))
    [listed] = call(listing.list_sources, SourceQuery(with_problem=True)).items
    assert listed.problem == page.problem
    assert "at nine" in text()

    site.serve("/ferry", ferry())
    assert a_day_later() == {"unchanged": 1}
    assert call(listing.list_sources, SourceQuery(with_problem=True)).items == []
    with pytest.raises(Conflict):
        call(pages.accept_change, ref)


def test_accepting_publishes_the_page_that_was_shown(
    site, ref, call, a_day_later, ingest_pending, text
):
    site.serve("/ferry", article("Ferry times", "The ferry no longer leaves at all."))
    a_day_later()
    assert "no longer" in call(pages.get_page, ref).held_excerpt
    site.serve("/ferry", status=503)
    assert call(pages.accept_change, ref).problem is None
    ingest_pending()
    assert "no longer" in text() and "at nine" not in text()


def test_accepting_that_a_page_is_gone_can_be_undone(site, ref, call, a_day_later, text):
    site.serve("/ferry", status=410)
    a_day_later()
    call(pages.accept_change, ref)
    assert (text(), a_day_later()) == ("", {})
    assert [each.ref for each in call(trash.list_trash, Paging()).items] == [ref]
    call(trash.restore_sources, Selection(refs=[ref]))
    assert "at nine" in text()


def test_accepting_a_failing_page_stops_fetching_it(site, ref, call, a_day_later, text):
    site.serve("/ferry", status=500)
    a_day_later()
    assert call(pages.accept_change, ref).schedule == "never"
    assert a_day_later() == {}
    assert "at nine" in text()


def test_a_new_address_counts_only_once_it_is_searchable(site, ref, call, ingest_pending, found):
    call(pages.replace_page, ref, PageReplacement(url=site.url("/typo")))
    ingest_pending()
    source = call(listing.get_source, ref)
    assert (source.url, source.problem) == (site.url("/ferry"), None)
    moved = site.serve("/short", article("Boat", "The ferry leaves at noon."))
    call(pages.replace_page, ref, PageReplacement(url=moved))
    ingest_pending()
    assert {hit.metadata.url for hit in found("ferry")} == {moved}


def test_ingesting_an_address_twice_makes_one_source(site, ref, call, ingest_pending):
    assert call(pages.ingest_url, site.url("/ferry#top")).source_ref == ref


@pytest.mark.parametrize(
    ("typed", "due"),
    [(" Hourly ", (2, 13)), ("@weekly", (9, 12)), ("0  6 * * mon", (4, 6)), ("NEVER", None)],
)
def test_schedules(typed, due):
    saturday_noon = datetime(2027, 1, 2, 12, tzinfo=UTC)
    moment = next_fetch(ScheduleChoice(schedule=typed).schedule, saturday_noon)
    assert (moment and (moment.day, moment.hour)) == due


@pytest.mark.parametrize("typed", ["often", "61 * * * *", "* * * * * *", "0 0 31 2 *", ""])
def test_other_schedules_are_refused(typed):
    with pytest.raises(ValidationError, match="cron expression"):
        ScheduleChoice(schedule=typed)


def test_a_viewer_changes_nothing(installation, ref, make_user):
    with acting_as(installation, make_user("vera")) as ctx:
        assert pages.get_page(ctx, "default", ref).schedule == "daily"
        with pytest.raises(Denied):
            pages.set_schedule(ctx, "default", ref, ScheduleChoice(schedule="never"))


class TestLive:
    @pytest.fixture(autouse=True)
    def _patient(self, monkeypatch):
        monkeypatch.setenv("CITEWELL_LIVE_SECONDS", "60")

    def test_it_is_current_and_stores_nothing(
        self, home, site, call, upload, ingest_pending, found, text
    ):
        live = call(pages.add_page, NewPage(url=site.serve("/", ferry()), live=True)).ref
        upload("bread.txt", "Rye bread is baked every morning.")
        ingest_pending()
        assert "at nine" in text()
        site.serve("/", ferry("ten"))
        hit = found("when does the ferry leave")[0]
        assert "at ten" in hit.text
        assert (hit.metadata.name, hit.metadata.url) == ("Ferry times", site.url())
        opened = call(reading.read_knowledge, live, reading.ChunkQuery(revision=0))
        assert opened.chunks[hit.metadata.position].text == hit.text
        assert found("when is rye bread baked")[0].metadata.name == "bread.txt"
        assert not (home / "files" / live).exists()

        call(update_source, live, SourceChanges(similarity=0.99))
        assert "ferry" not in text()

    def test_one_that_hangs_or_is_down_is_left_out(
        self, site, call, upload, ingest_pending, monkeypatch
    ):
        monkeypatch.setenv("CITEWELL_LIVE_SECONDS", "0.5")
        upload("bread.txt", "Rye bread is baked every morning.")
        ingest_pending()
        down = call(pages.add_page, NewPage(url=site.serve("/down", status=503), live=True)).ref
        slow = call(pages.add_page, NewPage(url=site.drip("/slow"), live=True)).ref
        response = call(search_sources, SearchRequest(query="bread"))
        assert [hit.metadata.name for hit in response.hits] == ["bread.txt"]
        assert {source.ref for source in response.unread} == {down, slow}

    def test_a_hidden_one_is_not_even_fetched(self, site, call, admin_id, make_user, found):
        url = site.serve("/", ferry())
        call(pages.add_page, NewPage(url=url, live=True, readers=[f"user:{admin_id}"]))
        site.requests.clear()
        assert found("ferry", user_id=make_user("vera")) == site.requests == []

    def test_a_page_turns_live_and_back(self, site, ref, call, ingest_pending, sweep_now, text):
        site.serve("/ferry", ferry("ten"))
        call(pages.replace_page, ref, PageReplacement(live=True))
        sweep_now()
        assert "at ten" in text() and "at nine" not in text()
        call(pages.replace_page, ref, PageReplacement(live=False))
        ingest_pending()
        site.serve("/ferry", status=503)
        assert text().count("at ten") == 1
