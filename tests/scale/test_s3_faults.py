from importlib import import_module
from importlib.util import find_spec

import pytest
from starlette.applications import Starlette
from starlette.responses import Response
from starlette.routing import Route
from upath import UPath

from citewell_core import files
from citewell_core.ingestion.failures import StorageAway
from support.needs import need
from support.servers import loopback

INTERNAL_ERROR = "<Error><Code>InternalError</Code><Message>Try again.</Message></Error>"


def write_after_faults(faults):
    """Writes one object to a server that first answers 500 this often. Returns what it stored."""
    need(find_spec("s3fs"), "the scale extra")
    import_module("citewell_core.s3")
    remaining, stored = iter(range(faults)), []

    async def put(request):
        body = await request.body()
        if next(remaining, None) is not None:
            return Response(INTERNAL_ERROR, 500)
        stored.append(body)
        return Response(headers={"ETag": '"1"'})

    with loopback(Starlette(routes=[Route("/bucket/key", put, methods=["PUT"])])) as url:
        files.write(UPath("s3://bucket/key", key="a", secret="b", endpoint_url=url), b"Text.")
    return stored


def test_a_passing_server_fault_is_retried():
    assert write_after_faults(2) == [b"Text."]


def test_a_lasting_server_fault_is_an_outage():
    with pytest.raises(StorageAway):
        write_after_faults(100)
