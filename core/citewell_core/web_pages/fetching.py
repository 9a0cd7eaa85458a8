"""Fetches a stored page, and judges it against the content that searches see now."""

import hashlib
from dataclasses import dataclass
from datetime import timedelta
from io import BytesIO

from sqlalchemy import select, update
from sqlalchemy.orm import Session

from citewell_core.database import now
from citewell_core.fetching.errors import FetchFailed
from citewell_core.files import Original, open_original, store_original
from citewell_core.ingestion.queue import latest_revision, lock_source
from citewell_core.ingestion.records import Revision
from citewell_core.installation import Installation
from citewell_core.sources.records import Source
from citewell_core.web_pages.download import Validators, download, read_html, title_of
from citewell_core.web_pages.problems import PageShrank, clear_problem, note_problem
from citewell_core.web_pages.records import WebPage
from citewell_core.web_pages.schedules import next_fetch
from citewell_knowledge.document import Document
from citewell_knowledge.errors import UnreadableDocument
from citewell_knowledge.markdown import to_markdown

RETRY_AFTER = timedelta(hours=1)
_LEAST_SUSPICIOUS_LOSS = 100  # In characters: a page of one line may halve by an ordinary edit.


@dataclass(frozen=True, slots=True)
class Fetched:
    original: Original
    changed: bool
    validators: Validators
    title: str = ""


def fetch_revision(installation: Installation, revision_id: str) -> None:
    """Gives a revision that was queued by its address its content. A worker calls this first."""
    with installation.transaction() as db:
        revision = db.get_one(Revision, revision_id)
        source = db.get_one(Source, revision.source_ref)
    url = str(revision.url)
    try:
        fetched = fetch_page(installation, source, url)
    except FetchFailed as failure:
        if url == source.url:  # A mistyped new address says nothing about the present one.
            with installation.transaction() as db:
                record_check(db, source.ref, failure)
        raise UnreadableDocument(str(failure)) from failure
    with installation.transaction() as db:
        record_check(db, source.ref, fetched)
        content = {"content_hash": fetched.original.hash, "size": fetched.original.size}
        db.execute(update(Revision).filter_by(id=revision_id).values(content))
        name_after_title(db, source.ref, fetched.title)


def fetch_page(
    installation: Installation, source: Source, url: str, *, keep_restored: bool = False
) -> Fetched:
    """Stores the page only if its text differs. Raises `FetchFailed` if it must not be used.

    `keep_restored` compares with the text that was last fetched, so that an earlier revision that
    someone restored stays until the page changes again.
    """
    with installation.transaction() as db:
        page = db.get_one(WebPage, source.ref)
        published = select(Revision).filter_by(source_ref=source.ref, url=url)
        published = published.where(Revision.build_id.is_not(None))
        current = db.scalar(published.filter_by(number=source.revision))
        if current and keep_restored and latest_revision(db, source.ref) is current:
            current = db.scalar(published.filter_by(content_hash=page.validated_hash)) or current
    is_vouched_for = current is not None and current.content_hash == page.validated_hash
    known = Validators(page.etag, page.last_modified) if is_vouched_for else Validators()
    answer = download(installation, url, known)
    document = _changed_document(installation, answer.html, current) if answer.html else None
    if answer.html and document:
        original = store_original(installation, source.ref, BytesIO(answer.html))
        return Fetched(original, True, answer.validators, title_of(document))
    if current is None or answer.html == b"":
        raise FetchFailed("The page is empty.")
    return Fetched(Original(current.content_hash, current.size), False, answer.validators)


def record_check(db: Session, ref: str, outcome: Fetched | FetchFailed) -> None:
    lock_source(db, ref)
    page = db.get(WebPage, ref)
    if page is None:
        return
    page.checked_at = checked_at = now()
    due = next_fetch(page.schedule, checked_at)
    if isinstance(outcome, FetchFailed):
        note_problem(page, outcome)
        page.next_fetch_at = due and min(due, checked_at + RETRY_AFTER)
    else:
        clear_problem(page)
        page.next_fetch_at = due
        page.etag, page.last_modified = outcome.validators.etag, outcome.validators.last_modified
        page.validated_hash = outcome.original.hash


def name_after_title(db: Session, ref: str, title: str) -> None:
    """A page that nobody named goes by its address until its title is known."""
    if title:
        unnamed = update(Source).where(Source.ref == ref, Source.name == Source.url)
        db.execute(unnamed.values(name=title))


def _changed_document(
    installation: Installation, html: bytes, current: Revision | None
) -> Document | None:
    """Markup, advertisements and tokens change on every visit, so only the text is compared."""
    if current is None:
        return read_html(installation, html)
    if hashlib.sha256(html).hexdigest() == current.content_hash:
        return None
    document = read_html(installation, html)
    with open_original(installation, current.source_ref, current.content_hash) as stored:
        before = to_markdown(read_html(installation, stored.read()))
    text = to_markdown(document)
    if len(before) - len(text) > max(len(text), _LEAST_SUSPICIOUS_LOSS):
        raise PageShrank(html, text, len(before))
    return None if text == before else document
