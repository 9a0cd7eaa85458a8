"""Downloads one page and reads its text."""

import re
from dataclasses import dataclass
from urllib.parse import unquote

from citewell_core.fetching.errors import FetchFailed
from citewell_core.installation import Installation
from citewell_core.parsing import parse_content
from citewell_knowledge.document import Document
from citewell_knowledge.errors import UnreadableDocument
from citewell_knowledge.parsers.options import Progress

_HTML_TYPES = ("text/html", "application/xhtml+xml")
_NOT_MODIFIED = 304
_BYTE_ORDER_MARK = "\ufeff"


@dataclass(frozen=True, slots=True)
class Validators:
    etag: str | None = None
    last_modified: str | None = None

    def conditions(self) -> dict[str, str]:
        named = {"If-None-Match": self.etag, "If-Modified-Since": self.last_modified}
        return {name: value for name, value in named.items() if value and value.isascii()}


@dataclass(frozen=True, slots=True)
class Download:
    html: bytes | None  # None if the server says that it has not changed.
    validators: Validators
    found_at: str  # After redirects.


def download(
    installation: Installation, url: str, known: Validators, seconds: float | None = None
) -> Download:
    from citewell_core.fetching.clients import explained, guarded_client

    conditions = known.conditions()
    headers = {"Accept": ", ".join((*_HTML_TYPES, "*/*;q=0.1")), **conditions}
    with (
        explained(),
        guarded_client(installation, seconds=seconds, follow_redirects=True) as client,
        client.stream("GET", url, headers=headers) as response,
    ):
        if conditions and response.status_code == _NOT_MODIFIED:
            return Download(None, known, str(response.url))
        response.raise_for_status()
        served_as = response.headers.get("Content-Type", "").partition(";")[0].strip().lower()
        if served_as not in _HTML_TYPES:
            raise FetchFailed(
                f"The address serves {served_as[:80] or 'content of no stated type'}, not a web "
                "page (text/html). Download the file and upload it instead."
            )
        html = _self_describing(response.read(), response.charset_encoding)
    validators = Validators(response.headers.get("ETag"), response.headers.get("Last-Modified"))
    return Download(html, validators, str(response.url))


def read_html(installation: Installation, html: bytes, report: Progress | None = None) -> Document:
    options = installation.settings.parse_options
    try:
        return parse_content(installation, html, "page.html", options, report)
    except UnreadableDocument as error:
        raise FetchFailed(
            "No text could be read from the page. It may need JavaScript or a sign-in."
        ) from error


def filename_for(url: str) -> str:
    """What the page goes by in the history and as a download, such as example.org-help.html."""
    words = re.findall(r"[\w.]+", unquote(url.partition("://")[2]))
    return "-".join(words)[:200].removesuffix(".html") + ".html"


def title_of(document: Document) -> str:
    return (document.title or "")[:255].strip()


def _self_describing(html: bytes, charset: str | None) -> bytes:
    """The header's charset is not stored, so a page that relies on it becomes marked UTF-8."""
    if charset in (None, "utf-8") or html.isascii():
        return html
    from citewell_knowledge.parsers.decoding import decode

    return (_BYTE_ORDER_MARK + decode(html, charset)).encode()
