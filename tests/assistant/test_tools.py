import json
import sys
from importlib.util import find_spec

from starlette.applications import Starlette
from starlette.responses import JSONResponse
from starlette.routing import Route

from citewell_assistant.calls import Change, Requester
from citewell_assistant.dispatcher import Dispatcher
from citewell_assistant.events import UserMessage
from citewell_assistant.extensions import Persona, PersonaSource, ToolSource, TurnHook
from citewell_assistant.registry import registry
from citewell_assistant.state import ChatState
from citewell_assistant.tool import Tool, Write
from citewell_assistant.transcript import Entry
from citewell_assistant.turn import stream_turn
from support.needs import need
from support.provider import call
from support.servers import loopback


async def test_the_built_in_tools_run_and_each_write_is_confirmed_once(
    installation, admin_id, make_user, make_department, make_role, upload
):
    ann, dept, role = make_user("ann", project_role=None), make_department("A"), make_role("R")
    ref = upload("notes.txt", "Notes.")
    requester, dispatcher = Requester(user_id=admin_id), Dispatcher(installation)
    for name, arguments, changed in [
        ("knowledge_edit", {"ref": ref, "name": "Memo", "description": "", "top_k": None}, "name"),
        ("account_create", {"name": "Acme"}, "name"),
        ("project_create", {"name": "Handbook"}, "name"),
        ("project_edit", {"description": "Be formal."}, "description"),
        ("member_add", {"username": "ann", "role": "editor"}, "role"),
        ("dept_create", {"name": "B", "parent_id": dept}, "parentId"),
        ("dept_rename", {"dept_id": dept, "new_name": "C"}, "name"),
        ("dept_set_leader", {"dept_id": dept, "user_id": ann}, "leaderName"),
        ("role_create", {"name": "S", "permissions": ["sys:user:list"]}, "permissions"),
        ("role_rename", {"role_id": role, "new_name": "T"}, "name"),
        ("role_update_menus", {"role_id": role, "menu_ids": ["search"]}, "menuIds"),
        ("role_set_status", {"role_id": role, "enabled": False}, "enabled"),
        ("menu_create", {"title": "Wiki", "path": "https://wiki.example"}, "title"),
        ("menu_set_status", {"menu_id": "search", "enabled": False}, "enabled"),
    ]:
        proposed = await dispatcher.call(requester, name, arguments)
        assert proposed.card, (name, proposed.text)
        assert changed in [change.field for change in proposed.card.preview.changes], name
        assert (await dispatcher.answer(admin_id, proposed.card.id, True)).outcome == "success", (
            name
        )

    for name, arguments, expected in [
        ("knowledge_list", {"words": "memo"}, ref),
        ("knowledge_get", {"ref": ref}, "Memo"),
        ("account_list", {}, "Acme"),
        ("project_list", {}, "Handbook"),
        ("member_list", {}, "ann"),
        ("dept_list", {}, "C / B"),
        ("role_list", {}, '"T"'),
        ("menu_list", {}, "Wiki"),
        ("user_list", {"search": "an"}, ann),
        ("login_log_list", {}, "total"),
        ("opera_log_list", {}, "total"),
        ("system_whoami", {}, "admin"),
        ("system_health_check", {}, "ok"),
    ]:
        result = await dispatcher.call(requester, name, arguments)
        assert result.outcome == "success", (name, result.text)
        assert expected in json.dumps(json.loads(result.text)), name


async def test_the_health_check_fails_while_the_index_is_away(installation, admin_id, configure):
    need(find_spec("elasticsearch"), "the scale extra")
    away = False

    def mappings(request):  # Of a cluster that has no index yet.
        error = {"status": 503, "error": {"type": "master_not_discovered_exception"}}
        body, status = (error, 503) if away else ({}, 200)
        return JSONResponse(body, status, {"X-Elastic-Product": "Elasticsearch"})

    def check():
        return Dispatcher(installation).call(Requester(user_id=admin_id), "system_health_check", {})

    with loopback(Starlette(routes=[Route("/{index}/_mapping", mappings)])) as url:
        configure({"CITEWELL_ELASTICSEARCH_URL": url})
        assert json.loads((await check()).text)["status"] == "ok"
        away = True
        result = await check()
        assert (result.outcome != "success", "Elasticsearch" in result.text) == (True, True)
        away = False
        assert (await check()).outcome == "success"


async def test_navigation_opens_only_what_the_user_may_see(
    installation, make_user, make_project, upload, admin_id
):
    requester = Requester(user_id=make_user("ann"))
    for arguments in [
        {"place": "nowhere"},
        {"place": "role.list"},
        {"place": "knowledge.detail"},
        {"place": "knowledge.detail", "ref": upload("a.txt", "A", readers=[f"user:{admin_id}"])},
        {"place": "knowledge.list", "project_id": make_project("other")},
    ]:
        result = await Dispatcher(installation).call(requester, "navigate", arguments)
        assert (result.outcome != "success", result.shown) == (True, None), arguments


async def test_weather(installation, admin_id, monkeypatch):
    def search(request):
        oslo = {"name": "Oslo", "latitude": 59.9, "longitude": 10.7, "country": "Norway"}
        return JSONResponse({"results": [oslo]} if request.query_params["name"] == "Oslo" else {})

    def forecast(request):
        assert float(request.query_params["latitude"]) == 59.9
        names = request.query_params["current"].split(",")
        return JSONResponse({"current": dict.fromkeys(names, -3), "current_units": {}})

    async def weather(city):
        requester = Requester(user_id=admin_id)
        return (
            await Dispatcher(installation).call(requester, "weather_query", {"city": city})
        ).text

    with loopback(Starlette(routes=[Route("/s", search), Route("/f", forecast)])) as url:
        monkeypatch.setenv("CITEWELL_TOOL_DOMAINS_ON", "weather")
        monkeypatch.setenv("CITEWELL_WEATHER_GEOCODING_URL", f"{url}/s")
        monkeypatch.setenv("CITEWELL_WEATHER_FORECAST_URL", f"{url}/f")
        assert '"temperature_2m":-3' in await weather("Oslo")
        assert "knows no place" in await weather("Atlantis")


def test_an_installed_package_adds_tools(tmp_path, monkeypatch):
    (tmp_path / "dice.py").write_text(
        "from citewell_assistant.tool import tool\n"
        "@tool('games')\n"
        "def roll(ctx, sides: int = 6): return sides\n"
    )
    info = tmp_path / "dice-1.0.dist-info"
    info.mkdir()
    (info / "METADATA").write_text("Name: dice\nVersion: 1.0\n")
    (info / "entry_points.txt").write_text("[citewell.tools]\ndice = dice\n")
    monkeypatch.syspath_prepend(tmp_path)
    found = registry.__wrapped__().tools["roll"]
    del sys.modules["dice"]
    assert found.parameters["properties"] == {"sides": {"type": "integer"}}


async def test_a_persona_runs_on_the_same_loop(
    installation, admin_id, provider, declare, upload, ingest_pending
):
    upload("open.txt", "The kettle is blue.")
    private = upload("private.txt", "The kettle is red.", is_global=False)
    ingest_pending()
    sent, hooks = [], []

    async def send(ctx, **arguments):
        sent.append(arguments)

    async def preview(ctx, **arguments):
        return Change("outside", None, arguments)

    outside = Tool("send", "", {"type": "object"}, send, dict, "out", write=Write("Send", preview))
    narrowed = {
        "only_tools": frozenset({"knowledge_search", "knowledge_read", "send"}),
        "only_global_and": frozenset(),
        "bindings": {"outside": "yes"},
    }
    declare(
        ToolSource(lambda ctx: [outside] if ctx.requester.bindings.get("outside") else []),
        PersonaSource(
            lambda ctx, _: Persona("Be kind.", ctx.requester.model_copy(update=narrowed))
        ),
        TurnHook(before=lambda _, turn: hooks.append(turn.agent_id) or 1 / 0),
    )
    provider.script(
        call("knowledge_search", query="kettle"),
        call("knowledge_read", ref=private),
        call("dept_list"),
        call("send", to="Ann"),
    )
    state = ChatState(Requester(user_id=admin_id, confirm_by_link=True))
    history = [Entry(role="user", text="Earlier"), Entry(role="assistant", text="Yes")]
    message = UserMessage(text="Colour?", agent_id="helper")
    events = [event async for event in stream_turn(installation, state, message, history)]

    assert events[-1].payload["outcome"] == "completed", events
    assert set(provider.offered()) == narrowed["only_tools"]
    assert "Be kind." in provider.sent()
    assert "Earlier" in provider.sent()
    found, read, listed, link = provider.results()
    assert "is blue" in found
    assert "is red" not in found + read
    assert "denied" in listed
    assert (sent, hooks) == ([], ["helper"])
    await Dispatcher(installation).answer(admin_id, link.rpartition("=")[2], True)
    assert sent == [{"to": "Ann"}]
