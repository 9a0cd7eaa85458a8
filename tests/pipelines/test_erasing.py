"""After a deletion for good, no byte of the source's words, name or path is left."""

import gzip
import os
from contextlib import closing

import pytest
import tantivy
from dagster import AssetMaterialization, job, op

from citewell_core.backup.restoring import restore_backup
from citewell_core.backup.writing import write_backup
from citewell_core.installation import Installation
from citewell_core.settings import Settings
from citewell_core.sync import syncs
from citewell_core.sync.mirror import mirror
from citewell_core.sync.scan import scan_folder
from support.models import searching_agent
from support.provider import call as tool_call

pytestmark = [pytest.mark.parametrize("database", ["sqlite"]), pytest.mark.usefixtures("database")]

PROJECT = "/project/default"
MARK = "zqxwombat"
TEXT = f"# {MARK}\n\n" + f"The {MARK} merger closes in May.\n\n" * 300


def holding(folder):
    """Read by another process: closing a file here would end this process's SQLite locks on it."""
    with os.popen(f"grep -rliaD skip {MARK} '{folder}'") as found:
        return found.read().split()


def is_indexed(folder):
    """The index is compressed, so its bytes prove little. Its counts include deleted chunks."""
    [keywords] = folder.glob("indexes/*/keywords")
    return tantivy.Index.open(str(keywords)).searcher().doc_freq("words", MARK) > 0


@pytest.fixture
def erase(client):
    def for_good(ref):
        client.delete(f"{PROJECT}/knowledgeSpecification/{ref}?permanently=true").raise_for_status()

    return for_good


def test_nothing_is_left_in_the_folder_or_in_a_backup(
    provider, client, installation, home, upload, ingest_pending, make_agent, run_queued,
    erase, sweep_now, found, tmp_path,
):  # fmt: skip
    for number in range(8):  # Enough for the index to merge them with the doomed one.
        upload(f"{number}.txt", f"Ferry {number} leaves in May.")
        if number == 3:
            ref = upload(f"{MARK}.md", TEXT, folder=f"/{MARK}/", description=MARK)
    ingest_pending()
    new = {"name": "Basics", "agentId": make_agent()}
    suite = f"{PROJECT}/test-suites/{client.post(f'{PROJECT}/test-suites', json=new).json()['id']}"
    case = {"question": "When does the merger close?", "sourceRef": ref, "mustSay": "In May"}
    client.post(f"{suite}/questions", json={"cases": [case]}).raise_for_status()
    provider.default = searching_agent(f"The {MARK} merger closes in May [1].")
    run = f"{suite}/runs/{client.post(f'{suite}/runs', json={}).json()['id']}"
    run_queued()
    before = client.get(run).json()
    assert MARK in before["results"][0]["answer"]

    erase(ref)
    write_backup(installation, tmp_path / "at-once.tar.gz", None)
    assert holding(home)
    assert is_indexed(home)
    sweep_now()

    assert (holding(home), is_indexed(home)) == ([], False)
    assert len(found("ferry", top_k=20)) == 8
    assert client.get(run).json()["scores"] == before["scores"]
    assert MARK.encode() not in gzip.decompress((tmp_path / "at-once.tar.gz").read_bytes())
    restored = Settings(home=tmp_path / "restored")
    assert restore_backup(restored, tmp_path / "at-once.tar.gz", None) == []
    with closing(Installation.open(restored)):
        assert not is_indexed(restored.home)


@pytest.mark.parametrize("file_stays", [True, False])
def test_a_synced_file_leaves_no_path_and_does_not_come_back(
    client, call, installation, home, ingest_pending, found, erase, sweep_now, tmp_path,
    monkeypatch, file_stays,
):  # fmt: skip
    share = tmp_path.resolve() / "share"
    (share / MARK).mkdir(parents=True)
    (share / "ferry.txt").write_text("The ferry leaves at nine.")
    (file := share / MARK / f"{MARK}.md").write_text(TEXT)
    sync = call(syncs.open_sync, syncs.NewSync(folder=str(share)))

    def one_pass():
        report = mirror(installation, sync, watching=False)
        ingest_pending()
        return report.counts

    one_pass()
    ref = found(MARK)[0].metadata.knowledge_ref
    if file_stays:
        erase(ref)
    else:
        file.unlink()
        one_pass()
        client.post(f"{PROJECT}/trash/delete", json={"refs": [ref]}).raise_for_status()
    one_pass()
    with monkeypatch.context() as patch:  # The sweep comes while a pass is under way.
        scan = scan_folder(share)
        patch.setattr("citewell_core.sync.mirror.scan_folder", lambda _: sweep_now() or scan)
        assert (one_pass(), holding(home)) == ({}, [])

    assert (one_pass(), holding(home)) == ({}, [])
    file.write_text("Changed.")
    assert one_pass() == {"added": 1}


async def test_the_tool_log_forgets_what_the_assistant_did_to_it(
    provider, chat, client, home, upload, ingest_pending, erase, sweep_now
):
    ref = upload("notes.md", TEXT)
    ingest_pending()
    provider.script(tool_call("knowledge_edit", ref=ref, name=MARK), "Done.")
    await chat.respond((await chat.say("Rename it")).last)
    assert MARK in client.get("/ai/tool-logs").text

    erase(ref)
    for conversation in client.get("/ai/conversations").json()["items"]:
        client.delete(f"/ai/conversations/{conversation['id']}").raise_for_status()
    sweep_now()

    assert holding(home) == []
    assert client.get("/ai/tool-logs").json()["items"][0]["status"] == "success"


def test_the_previews_in_the_first_release_s_run_history_are_removed(runner, home, sweep_now):
    @op
    def as_it_was_recorded(context):
        metadata = {"file": f"{MARK}.md", "preview": TEXT[:500], "chunks": 3}
        context.log_event(AssetMaterialization("chunks", metadata=metadata))
        raise ValueError(TEXT[:50])

    @job
    def ingest():
        as_it_was_recorded()

    run_id = ingest.execute_in_process(instance=runner.instance, raise_on_error=False).run_id
    assert holding(home)
    sweep_now()

    assert holding(home) == []
    logs = runner.instance.all_logs(run_id)
    [made] = filter(None, (entry.asset_materialization for entry in logs))
    assert list(made.metadata) == ["chunks"]
