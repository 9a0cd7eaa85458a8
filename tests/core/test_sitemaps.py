import gzip

import pytest

from citewell_core.context import acting_as
from citewell_core.errors import TooLarge
from citewell_core.fetching.errors import FetchFailed
from citewell_core.sources import listing
from citewell_core.sources.schemas import SourceQuery
from citewell_core.web_pages.sitemaps import SitemapImport, import_sitemap
from support.ingestions import ingestions
from support.website import ferry


def sitemap(*urls, kind="urlset", entry="url"):
    entries = "".join(f"<{entry}><loc> {url} </loc></{entry}>" for url in urls)
    return (
        f'\n<?xml version="1.0"?><{kind} xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">'
        f"{entries}</{kind}>"
    )


def test_a_sitemap_index_is_followed_and_can_be_imported_again(site, call, ingest_pending, text):
    page, other = site.serve("/docs/ferry", ferry()), site.url("/docs/missing")
    entries = sitemap(
        page, page, site.url("/blog"), site.url("/docs/x", host="localhost"), "data:,"
    )
    parts = site.serve("/a.xml.gz", gzip.compress(entries.encode())), site.serve("/b.txt", other)
    index = sitemap(*parts, site.url("/sitemap.xml"), kind="sitemapindex", entry="sitemap")
    request = SitemapImport(url=site.serve("/sitemap.xml", index), containing="/DOCS/")
    result = call(import_sitemap, request)
    assert (result.added, result.already_present, result.skipped) == (2, 0, 2)
    ingest_pending()
    assert "at nine" in text()
    assert call(import_sitemap, request).already_present == 1


def test_a_sitemap_import_obeys_robots_txt(site, call):
    paths = ("/open", "/private/a", "/private/shared", "/list?sort=name")
    request = SitemapImport(url=site.serve("/s", sitemap(*map(site.url, paths))))
    for rules, status, words in [
        ("User-agent: *\nDisallow: /", 200, "does not let Citewell"),
        ("", 503, "robots.txt could not be read.*503"),
    ]:
        site.serve("/robots.txt", rules, status)
        with pytest.raises(FetchFailed, match=words):
            call(import_sitemap, request)
    own = "User-agent: citewell\nDisallow: /private\nAllow: /private/shared\nDisallow: /*?sort="
    site.serve("/robots.txt", f"\ufeff{own}\n\nUser-agent: *\nDisallow: /")

    assert call(import_sitemap, request).disallowed == 2

    added = {each.url for each in call(listing.list_sources, SourceQuery()).items}
    assert added == {site.url("/open"), site.url("/private/shared")}
    assert [path for path, _ in site.requests].count("/robots.txt") == 3


def test_robots_txt_can_be_ignored(site, call, monkeypatch):
    monkeypatch.setenv("CITEWELL_OBEY_ROBOTS_TXT", "false")
    site.serve("/robots.txt", "User-agent: *\nDisallow: /")
    assert call(import_sitemap, SitemapImport(url=site.serve("/s", site.url("/a")))).added == 1


def test_a_sitemaps_pages_are_restricted_from_the_start(
    installation, site, call, admin_id, make_user
):
    listed = site.serve("/s", sitemap(site.url("/a"), site.url("/b")))
    call(import_sitemap, SitemapImport(url=listed, readers=[f"user:{admin_id}"], tags=["Docs"]))
    assert call(listing.list_sources, SourceQuery(tag="docs", folder="127.0.0.1")).total == 2
    with acting_as(installation, make_user("vera")) as ctx:
        assert listing.list_sources(ctx, "default", SourceQuery()).total == 0


def test_a_sitemap_past_the_limit_or_a_plain_page_adds_nothing(site, call, monkeypatch):
    monkeypatch.setenv("CITEWELL_SITEMAP_MAX_PAGES", "2")
    many = site.serve("/many", sitemap(*(site.url(f"/{n}") for n in range(3))))
    with pytest.raises(TooLarge, match="more than 2 pages"):
        call(import_sitemap, SitemapImport(url=many))
    with pytest.raises(FetchFailed, match="not a sitemap"):
        call(import_sitemap, SitemapImport(url=site.serve("/", ferry())))
    assert ingestions(call) == []


def test_a_sitemap_cannot_read_the_servers_files(site, call, tmp_path):
    secret = tmp_path / "secret.txt"
    secret.write_text("swordfish")
    entity = f'<!DOCTYPE urlset [<!ENTITY x SYSTEM "{secret.as_uri()}">]>'
    content = f"{entity}<urlset><url><loc>{site.url()}&x;</loc></url></urlset>"
    call(import_sitemap, SitemapImport(url=site.serve("/s", content)))
    assert [each.url for each in call(listing.list_sources, SourceQuery()).items] == [site.url()]
