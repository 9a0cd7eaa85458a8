import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest

from citewell_core.conversations.history import add_message, start_conversation
from citewell_core.conversations.records import Speaker
from citewell_core.ingestion.describing import MAX_TRIES, describe_next
from citewell_core.sources.editing import update_source
from citewell_core.sources.schemas import SourceChanges

PROSE = "The otter lives in rivers and along the coast, and it hunts fish with great skill."
BY_MODEL = "What the model made of it."

pytestmark = pytest.mark.usefixtures("endpoint", "chat_model")


def test_the_description_follows_publishing(
    installation, models, upload, replace, ingest_pending, source
):
    ref = upload("notes.md", PROSE)
    ingest_pending()
    assert (source(ref).state, source(ref).description, models.described) == ("ready", PROSE, [])

    assert describe_next(installation)
    assert source(ref).description == BY_MODEL
    assert PROSE in models.described[0]

    replace(ref, f"{PROSE}\n")  # The same text costs no second call.
    ingest_pending()
    assert not describe_next(installation)
    assert source(ref).description == BY_MODEL


def test_describing_gives_way_to_a_chat(
    installation, models, upload, ingest_pending, source, as_admin, monkeypatch
):
    monkeypatch.setattr("citewell_core.ingestion.describing._AFTER_A_CHAT", timedelta(0))
    monkeypatch.setattr("citewell_core.conversations.activity._PAUSE", timedelta(0))
    ref = upload("notes.md", PROSE)
    ingest_pending()
    models.gate.clear()
    with ThreadPoolExecutor() as threads:
        describing = threads.submit(describe_next, installation)
        assert models.entered.wait(60)
        with as_admin() as ctx:
            conversation_id = start_conversation(ctx, "Hello", None).id
            add_message(ctx, conversation_id, Speaker.USER, "Hello")
        assert describing.result(60) is False  # While the model still holds the request.
    models.entered.clear()
    models.gate.set()
    for _ in range(MAX_TRIES):
        assert not describe_next(installation)
    assert not models.entered.is_set()

    with as_admin() as ctx:
        add_message(ctx, conversation_id, Speaker.ASSISTANT, "Hello")
    assert describe_next(installation)
    assert source(ref).description == BY_MODEL


def test_a_failing_model_leaves_the_summary(
    installation, models, upload, ingest_pending, source, texts
):
    ref = upload("notes.md", PROSE)
    ingest_pending()
    models.statuses = [400]
    assert describe_next(installation)
    assert not describe_next(installation)
    assert (source(ref).description, texts(ref)) == (PROSE, [PROSE])


def test_the_users_description_is_kept(
    installation, models, upload, ingest_pending, source, as_admin
):
    before, during = upload("a.md", PROSE, description="Mine"), upload("b.md", PROSE)
    ingest_pending()
    models.entered.clear()
    models.gate.clear()
    describer = threading.Thread(target=describe_next, args=[installation])
    describer.start()
    assert models.entered.wait(120)
    with as_admin() as ctx:
        update_source(ctx, "default", during, SourceChanges(description="Mine too"))
    models.gate.set()
    describer.join(120)

    assert not describe_next(installation)
    assert (source(before).description, source(during).description) == ("Mine", "Mine too")


def test_a_restricted_source_is_not_sent(installation, models, upload, ingest_pending, admin_id):
    upload("notes.md", PROSE, readers=[f"user:{admin_id}"])
    ingest_pending()
    describe_next(installation)
    assert models.described == []
