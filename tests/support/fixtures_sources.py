from io import BytesIO

import pytest

from citewell_core.context import acting_as


@pytest.fixture
def upload(installation, admin_id):
    """Queues a file as a new source and returns its ref. `ingest_pending()` publishes it."""
    from citewell_core.sources.schemas import NewSource
    from citewell_core.sources.uploads import add_file

    def add(filename, content, *, project_id="default", user_id=admin_id, **details):
        data = content.encode() if isinstance(content, str) else content
        with acting_as(installation, user_id) as ctx:
            return add_file(
                ctx, project_id, BytesIO(data), filename, NewSource(**details)
            ).source_ref

    return add


@pytest.fixture
def found(installation, admin_id):
    """The hits of a search, as the administrator unless `user_id` says otherwise."""
    from citewell_core.sources.search import SearchRequest, search_sources

    def search(query, *, user_id=admin_id, project_id="default", **request):
        with acting_as(installation, user_id) as ctx:
            return search_sources(ctx, project_id, SearchRequest(query=query, **request)).hits

    return search
