"""The configured website: the pages below its address, from its sitemap and its links."""

import logging
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from pathlib import PurePosixPath
from urllib.parse import urljoin, urlsplit

from citewell_core.documentation.library import Library
from citewell_core.documentation.settings import WebsiteSettings
from citewell_core.errors import CitewellError
from citewell_core.fetching.addresses import normalise_url, site_of
from citewell_core.fetching.errors import FetchFailed
from citewell_core.installation import Installation
from citewell_core.web_pages.download import Validators, download, read_html
from citewell_core.web_pages.robots import FORBIDDEN, Robots
from citewell_core.web_pages.sitemaps import SitemapImport, listed_pages
from citewell_knowledge.document import Document

logger = logging.getLogger(__name__)

_PAGE_SUFFIXES = (".html", ".htm")


def website(installation: Installation) -> Library:
    return Library(installation, "website", _pages)


def _pages(installation: Installation) -> Iterator[tuple[str, Document]]:
    settings = installation.settings_of(WebsiteSettings)
    start = str(settings.website_url)
    root = urljoin(start, ".") if start.endswith(_PAGE_SUFFIXES) else f"{start.rstrip('/')}/"
    waiting, seen = deque([start]), {_identity(start)}
    robots = Robots(installation)
    if not robots.allows(start):
        raise FetchFailed(FORBIDDEN)

    def follow(urls: list[str]) -> None:
        for url in urls:
            is_below = f"{_identity(url)}/".startswith(f"{_identity(root)}/")
            is_new = _identity(url) not in seen and len(seen) < settings.website_max_pages
            if is_below and is_new and robots.allows(url):
                seen.add(_identity(url))
                waiting.append(url)

    while waiting:
        url, html = waiting.popleft(), None
        try:
            answer = download(installation, url, Validators())
            if not robots.allows(answer.found_at):  # It redirects to such a page.
                raise FetchFailed(FORBIDDEN)
            html = answer.html or b""
            if url == start:
                follow(_sitemap(installation, root))
            follow(_links(html, answer.found_at))
            yield url, read_html(installation, html)
        except FetchFailed as failure:
            if url == start and (html is None or not waiting):
                raise
            logger.info("Skipped the website's page %s: %s", url, failure)


def _identity(url: str) -> str:
    """The same for the usual spellings of one page."""
    parts = urlsplit(url)
    return f"{site_of(url)}:{parts.port}{parts.path.removesuffix('index.html').rstrip('/')}"


def _sitemap(installation: Installation, root: str) -> list[str]:
    for url in dict.fromkeys([urljoin(root, "sitemap.xml"), urljoin(root, "/sitemap.xml")]):
        with suppress(CitewellError):
            below = SitemapImport(url=url, containing=urlsplit(root).path)
            return listed_pages(installation, below)[0]
    return []


def _links(html: bytes, base: str) -> list[str]:
    from lxml import etree

    tree, links = etree.HTML(html) if html.strip() else None, []
    for anchor in () if tree is None else tree.iterfind(".//a[@href]"):
        with suppress(ValueError):
            url = normalise_url(urljoin(base, anchor.get("href", "").strip()))
            suffix = PurePosixPath(urlsplit(url).path).suffix.lower()
            if suffix in _PAGE_SUFFIXES or not suffix[1:].isalpha() or url.endswith("/"):
                links.append(url)
    return links
