"""Azure Document Intelligence, against a loopback server that keeps to its REST contract."""

from importlib.util import find_spec

import pytest
from starlette.applications import Starlette
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from citewell_knowledge.document import BlockKind, Box
from citewell_knowledge.errors import (
    CORRUPT_OR_LOCKED,
    KnowledgeError,
    PassingFault,
    UnreadableDocument,
)
from citewell_knowledge.parsers import parse
from citewell_knowledge.parsers.options import ParseOptions
from support.needs import need
from support.pdfs import save, text, writer
from support.servers import loopback

MODEL = "/documentintelligence/documentModels/prebuilt-layout"
AT_ONCE = {"retry-after-ms": "1"}


def region(page, top):
    return [{"pageNumber": page, "polygon": [1, top, 4, top, 4, top + 1, 1, top + 1]}]


def paragraph(offset, content, role=None, page=1):
    spans = [{"offset": offset, "length": len(content)}]
    found = {"content": content, "spans": spans, "boundingRegions": region(page, 1)}
    return found | ({"role": role} if role else {})


def table(offset, page, rows, headed):
    cells = [
        {
            "rowIndex": r,
            "columnIndex": c,
            "content": content,
            "spans": [],
            "boundingRegions": region(page, 2 + r),
        }
        | ({"kind": "columnHeader"} if headed and not r else {})
        for r, row in enumerate(rows)
        for c, content in enumerate(row)
    ]
    spans = [{"offset": offset, "length": 50}]
    return {
        "rowCount": len(rows),
        "columnCount": 2,
        "cells": cells,
        "spans": spans,
        "boundingRegions": region(page, 2),
    }


RESULT = {
    "apiVersion": "2024-11-30",
    "modelId": "prebuilt-layout",
    "stringIndexType": "unicodeCodePoint",
    "content": "",
    "pages": [
        {"pageNumber": n, "width": 8, "height": 10, "unit": "inch", "spans": []} for n in (1, 2)
    ],
    "paragraphs": [
        paragraph(0, "Harbour dues", "title"),
        paragraph(20, "Visitors", "sectionHeading"),
        paragraph(40, ":selected: Paid on arrival"),
        paragraph(100, "Length"),
        paragraph(160, "1", "pageNumber"),
        paragraph(200, "12 m", page=2),
    ],
    "tables": [
        table(100, 1, [["Length", "Fee"], ["8 m", "20"]], True),
        table(200, 2, [["12 m", "35"]], False),
    ],
    "sections": [
        {"spans": [], "elements": ["/paragraphs/0", "/sections/1"]},
        {"spans": [], "elements": ["/paragraphs/1", "/paragraphs/2", "/tables/0", "/tables/1"]},
    ],
}


def failure(code, inner):
    return {
        "error": {
            "code": code,
            "message": "Failed.",
            "innererror": {"code": inner, "message": f"{inner}."},
        }
    }


class Service:
    def __init__(self):
        self.refusals = []  # Answers to the first submissions.
        self.outcome = {"status": "succeeded", "analyzeResult": RESULT}
        self.states = ["notStarted", "running"]
        self.received = []
        self.app = Starlette(
            routes=[
                Route(f"{MODEL}:analyze", self.submit, methods=["POST"]),
                Route(f"{MODEL}/analyzeResults/1", self.poll),
            ]
        )

    def objection(self, request):
        if request.headers.get("Ocp-Apim-Subscription-Key") != "key":
            return JSONResponse({"error": {"code": "401", "message": "Access denied."}}, 401)
        if request.query_params.get("api-version") != "2024-11-30":
            return JSONResponse({"error": {"code": "404", "message": "Not found."}}, 404)
        return None

    async def submit(self, request):
        body = await request.body()
        if objection := self.objection(request):
            return objection
        if self.refusals:
            status, error = self.refusals.pop(0)
            return JSONResponse(error, status, {} if status == 400 else {"Retry-After": "0"})
        if request.headers["Content-Type"] != "application/octet-stream" or not body.startswith(
            b"%PDF"
        ):
            return JSONResponse(failure("InvalidRequest", "InvalidContent"), 400)
        self.received.append(body)
        location = request.url.replace(
            path=f"{MODEL}/analyzeResults/1", query="api-version=2024-11-30"
        )
        return Response(None, 202, {"Operation-Location": str(location), **AT_ONCE})

    async def poll(self, request):
        state = {"status": self.states.pop(0)} if self.states else self.outcome
        return self.objection(request) or JSONResponse(state, headers=AT_ONCE)


@pytest.fixture
def service(tmp_path):
    need(find_spec("azure") and find_spec("azure.ai.documentintelligence"), "the azure extra")
    service = Service()
    with loopback(service.app) as url:

        def read(pages=2, key="key"):
            path = save(tmp_path, writer(*[text(60, 60, "Dues")] * pages))
            return parse(path, "a.pdf", ParseOptions(azure_endpoint=url, azure_key=key))

        service.read, service.url = read, url
        yield service


def test_the_analysis_becomes_the_same_blocks(service, tmp_path):
    document = service.read()
    assert service.received == [(tmp_path / "original").read_bytes()]
    assert (document.title, document.page_count, document.warnings) == ("Harbour dues", 2, ())
    assert [(block.kind, block.level, block.text) for block in document.blocks] == [
        (BlockKind.HEADING, 1, "Harbour dues"),
        (BlockKind.HEADING, 2, "Visitors"),
        (BlockKind.LIST_ITEM, 0, "☒ Paid on arrival"),
        (BlockKind.TABLE, 0, ""),
        (BlockKind.MARGIN, 0, "1"),
    ]
    assert document.blocks[0].boxes == (Box(1, 0.125, 0.1, 0.5, 0.2),)
    dues = document.blocks[3].table
    assert dues.header[0].cells == ("Length", "Fee")
    assert [(row.page, row.cells) for row in dues.rows] == [(1, ("8 m", "20")), (2, ("12 m", "35"))]


def test_pages_that_the_free_tier_leaves_out_are_reported(service):
    assert service.read(pages=5).warnings[0].startswith("Pages 3–5: not analysed")


def test_a_busy_service_gets_the_whole_file_again(service):
    service.refusals = [(429, failure("429", "Busy"))]
    assert service.read().blocks


@pytest.mark.parametrize(
    ("refusals", "kind", "reason"),
    [
        (
            [(400, failure("InvalidRequest", "InvalidContent"))],
            UnreadableDocument,
            CORRUPT_OR_LOCKED,
        ),
        (
            [(400, failure("InvalidRequest", "InvalidContentLength"))],
            UnreadableDocument,
            "InvalidContentLength",
        ),
        ([(503, failure("ServiceUnavailable", "Busy"))] * 9, PassingFault, "busy"),
    ],
)
def test_a_refused_submission_is_explained(service, refusals, kind, reason):
    service.refusals = list(refusals)
    with pytest.raises(kind, match=reason):
        service.read()


@pytest.mark.parametrize(
    ("outcome", "kind"),
    [
        ({"status": "failed", **failure("InvalidRequest", "InvalidContent")}, UnreadableDocument),
        ({"status": "failed", **failure("InternalServerError", "Unknown")}, PassingFault),
        ({"status": "canceled"}, PassingFault),
        ({"status": "skipped"}, PassingFault),
    ],
)
def test_every_final_state_ends_the_wait(service, outcome, kind):
    service.outcome = outcome
    with pytest.raises(kind):
        service.read()


@pytest.mark.parametrize("key", ["wrong", None])
def test_a_wrong_key_names_the_setting(service, key):
    with pytest.raises(KnowledgeError, match="CITEWELL_AZURE_KEY") as raised:
        service.read(key=key)
    assert not isinstance(raised.value, PassingFault | UnreadableDocument)


def test_other_formats_stay_local(service, tmp_path):
    (tmp_path / "a").write_text("Local")
    assert parse(
        tmp_path / "a", "a.txt", ParseOptions(azure_endpoint=service.url, azure_key="key")
    ).blocks
    assert not service.received
