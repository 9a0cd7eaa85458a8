import asyncio
import json

from sqlalchemy import select

from citewell_core.ingestion.progress import follow
from citewell_core.ingestion.records import Revision
from citewell_core.sources.editing import delete_source

INGESTIONS = "/project/default/ingestions"
ALL_STAGES = ["Initializing", "Uploading", "Parsing", "Indexing", "Finished"]


def test_the_history_and_its_actions(client, upload, ingest_pending):
    failed, done = upload("broken.pdf", b"no"), upload("notes.txt", "Otters swim.")
    ingest_pending()
    waiting = upload("later.txt", "Badgers dig.")

    def only(state):
        page = client.get(INGESTIONS, params={"state": state}).json()
        assert page["total"] == 1
        return page["items"][0]

    assert [only(state)["ref"] for state in ("failed", "finished", "active")] == [
        failed,
        done,
        waiting,
    ]
    finished = only("finished")
    assert finished["runUrl"] == f"/dagster/runs/{finished['runId']}"
    lines = client.get(f"{INGESTIONS}/{finished['id']}/progress").text.splitlines()
    assert [json.loads(line)["stage"] for line in lines] == ALL_STAGES
    assert client.post(f"{INGESTIONS}/{finished['id']}/restore").status_code == 409

    cancelled = client.post(f"{INGESTIONS}/{only('active')['id']}/cancel").json()
    assert (cancelled["stage"], cancelled["canRetry"]) == ("Failed", True)
    retried = client.post(f"{INGESTIONS}/{cancelled['id']}/retry").json()
    assert (retried["revision"], retried["stage"]) == (2, "Initializing")
    assert client.get(INGESTIONS, params={"ref": waiting}).json()["total"] == 2


def test_hidden_sources_show_nowhere_and_viewers_only_look(
    client, client_of, make_user, upload, admin_id
):
    upload("secret.txt", "Salaries.", readers=[f"user:{admin_id}"])
    upload("open.txt", "Lunch.")
    shown, hidden = client.get(INGESTIONS).json()["items"]
    editor, viewer = client_of(make_user("eve", "editor")), client_of(make_user("vic"))

    page = editor.get(INGESTIONS).json()
    assert (page["total"], [each["name"] for each in page["items"]]) == (1, ["open.txt"])
    for path in ("", "/progress"):
        assert editor.get(f"{INGESTIONS}/{hidden['id']}{path}").status_code == 404
    for action in ("cancel", "retry", "restore"):
        assert editor.post(f"{INGESTIONS}/{hidden['id']}/{action}").status_code == 404
        assert viewer.post(f"{INGESTIONS}/{shown['id']}/{action}").status_code == 403
    assert client_of(make_user("out", None)).get(INGESTIONS).status_code == 404


async def test_hundreds_of_followers_each_hear_the_end(
    installation, upload, ingest_pending, as_admin
):
    kept, deleted = upload("a.txt", "Otters swim."), upload("b.txt", "Badgers dig.")
    with installation.transaction() as db:
        ids = dict(db.execute(select(Revision.source_ref, Revision.id)).all())

    async def hear(ref):
        return [step async for step in follow(installation, ids[ref])]

    followers = asyncio.gather(*(hear(ref) for ref in [deleted] + [kept] * 300))
    with as_admin() as ctx:
        delete_source(ctx, "default", deleted)
    await asyncio.to_thread(ingest_pending)
    ended, *others = await followers

    assert (ended[-1].stage, ended[-1].ref, ended[-1].message) == (
        "Failed",
        deleted,
        "The source was deleted.",
    )
    assert all(list(dict.fromkeys(step.stage for step in steps)) == ALL_STAGES for steps in others)
