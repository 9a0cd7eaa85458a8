"""PDFs and images through Azure Document Intelligence's `prebuilt-layout` model."""

import time
from http import HTTPStatus

from azure.ai.documentintelligence import DocumentIntelligenceClient
from azure.ai.documentintelligence.models import AnalyzeResult
from azure.core.credentials import AzureKeyCredential
from azure.core.exceptions import AzureError, HttpResponseError

from citewell_knowledge.document import Document
from citewell_knowledge.errors import (
    CORRUPT_OR_LOCKED,
    KnowledgeError,
    PassingFault,
    UnreadableDocument,
)
from citewell_knowledge.parsers import extension_of, rasters
from citewell_knowledge.parsers.azure_blocks import read_blocks
from citewell_knowledge.parsers.limits import SPLIT_IT, check_pages
from citewell_knowledge.parsers.options import ParseJob
from citewell_knowledge.parsers.unread import Reason, UnreadPages

_SERVICE = "Azure Document Intelligence"
_MOST_PAGES = 2000
_LONGEST_WAIT_SECONDS = 3600


def parse(job: ParseJob) -> Document:
    count = _page_count(job)
    check_pages(count, job.options.limits)
    if count > _MOST_PAGES:
        raise UnreadableDocument(f"{_SERVICE} reads at most {_MOST_PAGES:,} pages. {SPLIT_IT}")
    try:
        result = _analyse(job)
    except AzureError as error:
        raise _explained(error) from error
    unread, analysed = UnreadPages(), {page.page_number for page in result.pages}
    for page in range(1, count + 1):
        unread.add(page, None if page in analysed else Reason.NOT_ANALYSED)
    title = next(
        (found.content for found in result.paragraphs or () if found.role == "title"), None
    )
    return Document(read_blocks(result), title, count, unread.warnings)


def _page_count(job: ParseJob) -> int:
    """Opening the file here also saves sending one that is corrupt or locked."""
    if extension_of(job.filename) == ".pdf":
        with rasters.open_pdf(job.path) as pdf:
            return len(pdf)
    with rasters.open_image(job.path) as image:
        return rasters.image_page_count(image)


def _analyse(job: ParseJob) -> AnalyzeResult:
    if not (job.options.azure_endpoint and job.options.azure_key):
        raise KnowledgeError(f"{_SERVICE} needs a key. Set CITEWELL_AZURE_KEY.")
    credential = AzureKeyCredential(job.options.azure_key)
    with (
        DocumentIntelligenceClient(job.options.azure_endpoint, credential, retry_total=3) as client,
        job.path.open("rb") as file,
    ):
        poller = client.begin_analyze_document(
            "prebuilt-layout", file, string_index_type="unicodeCodePoint"
        )
        deadline = time.monotonic() + _LONGEST_WAIT_SECONDS
        while not poller.done():
            # The SDK does not know that "skipped" is final, and would ask for ever.
            if poller.status() == "skipped" or time.monotonic() > deadline:
                raise PassingFault(f"{_SERVICE} did not analyse the file.")
            job.report(0)
            poller.wait(1)
        return poller.result()


def _explained(error: AzureError) -> KnowledgeError:
    if not isinstance(error, HttpResponseError):
        return PassingFault(f"{_SERVICE} could not be reached.")
    status = error.status_code or 0
    if status in (HTTPStatus.UNAUTHORIZED, HTTPStatus.FORBIDDEN, HTTPStatus.NOT_FOUND):
        return KnowledgeError(
            f"{_SERVICE} refused the request ({status}). Check CITEWELL_AZURE_ENDPOINT, "
            "CITEWELL_AZURE_KEY and the resource's quota."
        )
    cause = error.error.innererror if error.error else {}
    if cause.get("code") == "InvalidContent":
        return UnreadableDocument(CORRUPT_OR_LOCKED)
    invalid = error.error and error.error.code in ("InvalidRequest", "InvalidArgument")
    if error.error and invalid:
        reason = cause.get("message") or error.error.message
        return UnreadableDocument(f"{_SERVICE} refused the file: {reason}")
    return PassingFault(f"{_SERVICE} is busy or failed to analyse the file.")
