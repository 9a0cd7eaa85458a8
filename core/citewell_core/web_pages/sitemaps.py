"""Imports the pages that a sitemap lists, each as a source of its own."""

import gzip
import zlib
from collections import deque
from contextlib import suppress
from io import BytesIO
from typing import TYPE_CHECKING
from urllib.parse import urljoin

from pydantic import Field, TypeAdapter, ValidationError
from sqlalchemy import select

from citewell_core.context import Context
from citewell_core.database import new_id, now
from citewell_core.errors import TooLarge
from citewell_core.fetching.addresses import WebAddress, site_of
from citewell_core.fetching.errors import FetchFailed
from citewell_core.ingestion.queue import wake_workers
from citewell_core.ingestion.records import Revision
from citewell_core.installation import Installation
from citewell_core.projects.access import require_project
from citewell_core.projects.records import ProjectRole
from citewell_core.schema import Schema, ShortText
from citewell_core.sources.access import LISTED, readable
from citewell_core.sources.records import Source, SourceType
from citewell_core.sources.restrictions import restrict_new_sources
from citewell_core.sources.schemas import Folder, Readers, Tags, normalise_folder
from citewell_core.web_pages.download import filename_for
from citewell_core.web_pages.records import WebPage
from citewell_core.web_pages.robots import FORBIDDEN, Robots
from citewell_core.web_pages.schedules import DEFAULT, Schedule, next_fetch
from citewell_core.web_pages.settings import WebPageSettings
from citewell_knowledge.parsers.options import MEGABYTE

if TYPE_CHECKING:
    from httpx2 import Client

MAX_SITEMAPS = 100
_MAX_MEGABYTES = 50  # What the sitemap protocol allows one file, unpacked.
_SECONDS = 120
_GZIP_MARK = b"\x1f\x8b"
_NOT_A_SITEMAP = "This is not a sitemap. A site's sitemap is usually at /sitemap.xml."


class SitemapImport(Schema):
    url: WebAddress
    containing: ShortText = Field(default="", description="Only addresses that hold this text.")
    schedule: Schedule = DEFAULT
    folder: Folder | None = Field(default=None, description="Named after the site by default.")
    is_global: bool = True
    tags: Tags = []
    readers: Readers = []


class SitemapResult(Schema):
    added: int
    already_present: int
    skipped: int = Field(description="Entries that are no web address, or lie on another site.")
    disallowed: int = Field(description="Pages that the site's robots.txt does not allow.")


def import_sitemap(ctx: Context, project_id: str, request: SitemapImport) -> SitemapResult:
    """Can be repeated: it then adds only the pages that are new."""
    require_project(ctx, project_id, ProjectRole.EDITOR)
    entries, skipped = listed_pages(ctx.installation, request)
    urls = list(filter(Robots(ctx.installation).allows, entries))
    if entries and not urls:
        raise FetchFailed(FORBIDDEN)
    listed = select(Source.url).where(readable(ctx.actor, project_id), Source.state.in_(LISTED))
    present = set(ctx.db.scalars(listed))
    new = [url for url in urls if url not in present]
    _queue_all(ctx, project_id, new, request)
    return SitemapResult(
        added=len(new),
        already_present=len(urls) - len(new),
        skipped=skipped,
        disallowed=len(entries) - len(urls),
    )


def _queue_all(ctx: Context, project_id: str, urls: list[str], request: SitemapImport) -> None:
    """In a few statements: page by page, thousands would keep other writers waiting."""
    shared = {
        "project_id": project_id,
        "type": SourceType.URL,
        "folder": request.folder or normalise_folder(site_of(request.url)),
        "is_global": request.is_global,
        "tags": request.tags,
        "created_by": ctx.actor.id,
    }
    sources = [Source(ref=new_id(), name=url, url=url, **shared) for url in urls]
    due = next_fetch(request.schedule, now())
    pages = [
        WebPage(source_ref=s.ref, schedule=request.schedule, next_fetch_at=due) for s in sources
    ]
    unfetched = {
        "number": 1,
        "content_hash": "",
        "size": 0,
        "bulk": True,
        "created_by": ctx.actor.id,
    }
    revisions = [
        Revision(source_ref=source.ref, url=url, filename=filename_for(url), **unfetched)
        for source, url in zip(sources, urls, strict=True)
    ]
    ctx.db.add_all(sources)
    ctx.db.flush()
    ctx.db.add_all([*pages, *revisions])
    restrict_new_sources(ctx, sources, request.readers)
    wake_workers(ctx.installation, ctx.db)


def listed_pages(installation: Installation, request: SitemapImport) -> tuple[list[str], int]:
    from citewell_core.fetching.clients import explained, guarded_client

    limit = installation.settings_of(WebPageSettings).sitemap_max_pages
    address: TypeAdapter[str] = TypeAdapter(WebAddress)
    pages: dict[str, None] = {}
    waiting, seen, sites, skipped = deque([request.url]), {request.url}, {site_of(request.url)}, 0
    client = guarded_client(
        installation, seconds=_SECONDS, megabytes=_MAX_MEGABYTES, follow_redirects=True
    )
    with explained(), client:
        while waiting:
            found_at, is_index, entries = _read_sitemap(client, waiting.popleft())
            sites.add(site_of(found_at))
            for entry in entries:
                url = None
                with suppress(ValidationError, ValueError):
                    url = address.validate_python(urljoin(found_at, entry))
                if url is None or not (is_index or site_of(url) in sites):
                    skipped += 1
                elif is_index and url not in seen:
                    seen.add(url)
                    waiting.append(url)
                elif not is_index and request.containing.lower() in url.lower():
                    pages[url] = None
                _check_size(len(pages), limit, len(seen))
    return list(pages), skipped


def _check_size(pages: int, page_limit: int, sitemaps: int) -> None:
    if pages > page_limit:
        raise TooLarge(
            f"The sitemap lists more than {page_limit:,} pages. Import a part of it at a time, "
            "by giving a text that the addresses must contain."
        )
    if sitemaps > MAX_SITEMAPS:
        raise TooLarge(f"This lists more than {MAX_SITEMAPS} sitemaps. Import them one at a time.")


def _read_sitemap(client: "Client", url: str) -> tuple[str, bool, list[str]]:
    """Where it was found, whether it lists further sitemaps, and its entries."""
    from lxml import etree

    response = client.get(url).raise_for_status()
    content = _unpacked(response.content).removeprefix(b"\xef\xbb\xbf").strip()
    if content[:4].lower() == b"http":  # The protocol's plain form: an address a line.
        return str(response.url), False, content.decode(errors="replace").split()
    try:
        root = etree.fromstring(content, etree.XMLParser(resolve_entities=False, no_network=True))
    except etree.XMLSyntaxError as error:
        is_sitemap = b"<urlset" in content or b"<sitemapindex" in content
        reason = f"The sitemap is not valid XML, at line {error.lineno}."
        raise FetchFailed(reason if is_sitemap else _NOT_A_SITEMAP) from error
    kind = etree.QName(root).localname
    if kind not in ("urlset", "sitemapindex"):
        raise FetchFailed(_NOT_A_SITEMAP)
    entries = [(location.text or "").strip() for location in root.iterfind("*/{*}loc")]
    return str(response.url), kind == "sitemapindex", [entry for entry in entries if entry]


def _unpacked(content: bytes) -> bytes:
    if not content.startswith(_GZIP_MARK):
        return content
    try:
        content = gzip.GzipFile(fileobj=BytesIO(content)).read(_MAX_MEGABYTES * MEGABYTE + 1)
    except (OSError, EOFError, zlib.error) as error:
        raise FetchFailed("The compressed sitemap is damaged.") from error
    if len(content) > _MAX_MEGABYTES * MEGABYTE:
        raise TooLarge(f"The sitemap is larger than the limit of {_MAX_MEGABYTES} MB.")
    return content
