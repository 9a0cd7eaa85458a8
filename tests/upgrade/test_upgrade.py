"""Data that a release stored opens whole, and can be used, with today's code."""

import os
import subprocess
import sys
from io import BytesIO
from pathlib import Path

import pytest
from PIL import Image

from support import pdfs
from support.provider import ScriptedProvider
from support.servers import loopback
from support.serving import citewell
from support.waiting import wait_for
from support.website import website
from upgrade import processes
from upgrade.caller import PROJECT, Caller
from upgrade.releases import RELEASES, unpack
from upgrade.team import CANTEEN, FERRY, PASSWORD, WARRANTY, Team, answer_as_model, content_of

CHANGED_ON_PURPOSE = {"keyMask", "secretMask", "problem"}
"""Fields that a migration rewrites. `check_migrated_fields` has their new values."""


@pytest.fixture(scope="session", params=RELEASES)
def release(request, tmp_path_factory):
    return unpack(request.param, tmp_path_factory.mktemp("release"))


@pytest.fixture
def team(outside, configure, tmp_path):
    """The outside services run from before the upgrade until after it."""
    provider = ScriptedProvider()
    provider.default = answer_as_model
    crm, receiver = outside
    with loopback(provider.app) as url, website() as site:
        provider.url = f"{url}/v1"
        configure(
            {
                "CITEWELL_FETCH_ALLOWED_HOSTS": f"{crm.url} {receiver.url} {site.url()}",
                "CITEWELL_BACKUP_PASSPHRASE": "the backup's passphrase",
                "CITEWELL_MCP_ENABLED": "true",
                "CITEWELL_WORKERS": "1",
            }
        )
        yield Team(tmp_path / "synced", provider, site, crm, receiver)
    assert not provider.violations


@pytest.fixture(params=["sqlite", "postgresql"])
def two_databases(request):
    """The settings for two empty databases of one kind."""
    if request.param == "sqlite":
        yield {}, {}
    else:
        postgres = request.getfixturevalue("postgres")
        with postgres.database() as one, postgres.database() as other:
            yield {"CITEWELL_DATABASE_URL": one}, {"CITEWELL_DATABASE_URL": other}


def test_a_releases_data_opens_whole(release, two_databases, team, home, tmp_path, subtests):
    """One test with subtests, or each parallel test process would build the old data again."""
    database, empty_database = two_databases
    backup = tmp_path / "backup.tar.gz"
    team.use(home, release | database)
    succeed(citewell(home, "backup", backup, **release, **database))

    with subtests.test("in place, killed after each write of the upgrade"):
        kill_at_each_write(database)
        check_everything(team, home, database)

    with subtests.test("from its backup"):
        restored = tmp_path / "restored"
        home.rename(tmp_path / "lost")  # So that nothing can be read from the old place.
        succeed(citewell(restored, "restore", backup, **empty_database))
        check_everything(team, restored, empty_database)


def succeed(result):
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def kill_at_each_write(database):
    command = [sys.executable, "-P", Path(__file__).with_name("kill_at_each_write.py")]
    result = subprocess.run(command, env=os.environ | database, capture_output=True, text=True)
    assert int(succeed(result).split()[-1]) > 0


def check_everything(team, home, database):
    with processes.api(home, database) as (client, _):
        people = {name: Caller(client, token) for name, token in team.tokens.items()}
        admin, ann, bob = people.values()
        check_nothing_changed(team, people)
        check_migrated_fields(admin)
        check_search(team, admin, ann, bob)  # It serves before any worker has started.
        with processes.workers(home, database):
            check_credentials(team, client)
            check_saved_secrets(team, admin)
            check_queued_work(team, admin)
            check_search(team, admin, ann, bob)
            check_citation(team, ann)
            check_conversations_go_on(team, ann)
            check_earlier_states_come_back(team, admin)


def check_nothing_changed(team, people):
    changed = [
        f"{name} sees {difference}"
        for (name, path), before in team.seen.items()
        for difference in differences(before, content_of(people[name].send("GET", path)), path)
    ]
    assert not changed, "\n".join(changed)


def differences(before, after, place):
    """A later version may add fields, but must keep those that there were."""
    if isinstance(before, dict) and isinstance(after, dict):
        for key in before.keys() - CHANGED_ON_PURPOSE:
            yield from differences(before[key], after.get(key, "no such field"), f"{place}.{key}")
    elif isinstance(before, list) and isinstance(after, list) and len(before) == len(after):
        for index, pair in enumerate(zip(before, after, strict=True)):
            yield from differences(*pair, f"{place}[{index}]")
    elif before != after:
        yield f"{place}: {before!r:.500} became {after!r:.500}"


def check_migrated_fields(admin):
    assert [each["keyMask"] for each in admin.get("/ai/providers")] == ["***def"]
    masks = {each["name"]: each["secretMask"] for each in admin.get(f"{PROJECT}/integrations")}
    assert masks == {"crm": "***hij", "hook": "***CBr"}
    outdated = {name for name, source in admin.sources().items() if source["problem"]}
    assert outdated == {"damaged.xlsx"}


def check_search(team, admin, ann, bob):
    best = bob.search(WARRANTY)[0]
    assert "three years" in best["text"]
    assert (best["metadata"]["revision"], best["metadata"]["page"]) == (2, 2)
    assert "Bicycles" in bob.search("Where can I put my bike?")[0]["text"]  # Needs the vectors.
    assert "Häuser" in admin.search("Haus", team.other_project)[0]["text"]

    def refs_found_by(caller, query):
        return {hit["metadata"]["knowledgeRef"] for hit in caller.search(query)}

    for ref in (source["ref"] for source in admin.sources().values() if source["revision"]):
        text = admin.get(f"{PROJECT}/knowledge/{ref}")["chunks"][0]["text"]
        assert ref in refs_found_by(ann, text)
        assert (ref in refs_found_by(bob, text)) == (ref not in team.restricted)
    assert team.erased not in refs_found_by(admin, "uploaded by mistake")
    assert {bob.status_of(f"{PROJECT}/knowledge/{ref}") for ref in team.restricted} == {404}
    assert admin.status_of(f"{PROJECT}/knowledge/{team.erased}") == 404


def check_credentials(team, client):
    cookie = {"Cookie": f"citewell_session_{client.base_url.port}={team.sessions['bob']}"}
    assert client.get("/me", headers=cookie).json()["user"]["username"] == "bob"
    assert Caller(client, team.revoked_token).status_of("/me") == 401
    assert client.post("/auth/sign-in", json={"username": "ann", "password": PASSWORD}).is_success
    newcomer = {"token": team.invitation, "username": "cy", "password": PASSWORD}
    assert client.post("/auth/join", json=newcomer).is_success
    client.cookies.clear()

    headers = {
        "Authorization": f"Bearer {team.mcp_token}",
        "Accept": "application/json, text/event-stream",
    }
    search = {"name": "knowledge_search", "arguments": {"query": "salaries"}}
    request = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": search}
    assert "Salaries rise in May" in client.post("/ai/mcp", json=request, headers=headers).text


def check_saved_secrets(team, admin):
    """Both services refuse a wrong secret, as the model provider does in every chat."""
    for id in team.integrations:
        assert admin.post(f"{PROJECT}/integrations/{id}/check")["lastCall"]["error"] is None


def check_queued_work(team, admin):
    wait_for(lambda: "added.txt" in admin.sources() and not admin.ingestions("active"), 180)
    sources = admin.sources()

    def text_of(name):
        return admin.get(f"{PROJECT}/knowledge/{sources[name]['ref']}")["chunks"][0]["text"]

    assert "High tide" in text_of("Tides")
    assert "at noon" in text_of("canteen.txt")
    assert "pie" in text_of("menu.txt")  # The later of two replacements wins.
    assert "was added" in text_of("added.txt")
    assert sources["kept.txt"]["revision"] == 1  # The sync knows the files that it has read.
    assert len(admin.ingestions("failed")) == 2

    wait_for(lambda: admin.get(team.queued_run)["finishedAt"])
    scores = admin.get(team.queued_run)["scores"]
    assert (scores["hitRate"], scores["passed"]) == (1, 1)
    results = f"{team.evaluation}/results"
    wait_for(lambda: [each["state"] for each in admin.get(results)["items"]] == ["done", "done"])


def check_citation(team, ann):
    answer = ann.get(f"/ai/conversations/{team.conversation}/messages")["messages"][-1]
    [cited] = answer["citations"]
    assert (cited["available"], cited["revision"], cited["page"]) == (True, 1, 2)
    source = f"{PROJECT}/knowledge/{cited['knowledgeRef']}"
    chunk = ann.get(f"{source}?revision=1")["chunks"][cited["position"]]
    assert "two years" in chunk["text"] == cited["text"]
    page = Image.open(BytesIO(ann.send("GET", f"{source}/pages/2?revision=1").content))
    [box] = cited["boxes"]
    sides = [box[side] for side in ("left", "top", "right", "bottom")]
    assert pdfs.ink(page) == pytest.approx(sides, abs=0.02)


def check_conversations_go_on(team, ann):
    for conversation, earlier in [(team.conversation, WARRANTY), (team.agent_conversation, FERRY)]:
        team.provider.requests.clear()
        continued, answer = ann.ask(CANTEEN, conversationId=conversation)
        assert (continued, answer["citations"][0]["name"]) == (conversation, "canteen.txt")
        sent = [str(each["messages"]) for each in team.provider.requests if each.get("tools")]
        assert any(earlier in each and CANTEEN in each for each in sent)


def check_earlier_states_come_back(team, admin):
    [trashed] = admin.get(f"{PROJECT}/trash")["items"]
    admin.post(f"{PROJECT}/trash/restore", refs=[trashed["ref"]])
    assert admin.search("a removed note")[0]["metadata"]["name"] == "removed.txt"

    *_, first = admin.get(f"{PROJECT}/ingestions?ref={team.handbook}")["items"]
    admin.post(f"{PROJECT}/ingestions/{first['id']}/restore")
    wait_for(lambda: "two years" in admin.search(WARRANTY)[0]["text"])

    admin.post(f"{team.approval}/approve")
    assert admin.get(team.agent)["published"] == 3
