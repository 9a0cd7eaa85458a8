import json
import re

import pytest

from citewell_assistant.evidence import NOT_IN_DOCUMENTS
from citewell_assistant.rounds import NO_TOOLS
from citewell_core.errors import Unavailable
from citewell_core.sources.access import require_source
from citewell_core.sources.restrictions import restrict_source
from support.provider import Refuse, call

LEAVE = "# Leave\n\nWe close at Easter. Employees receive 30 days of paid holiday each year."
CONTRACTORS = "# Contractors\n\nContractors receive no paid holiday."
QUESTION = "How much paid holiday do employees receive?"


@pytest.fixture
def handbook(provider, upload, ingest_pending):
    refs = [upload("leave.md", LEAVE), upload("contractors.md", CONTRACTORS)]
    ingest_pending()
    provider.requests.clear()
    return refs


def cited(events):
    return [each["name"] for each in events.answer["citations"]]


async def test_a_question_takes_one_short_request(handbook, provider, chat, chat_of, admin_id):
    provider.script("Employees receive 30 days of paid holiday. 😀 They also get $500【1†leave】.")
    events = await chat.say(QUESTION)

    [request] = provider.requests
    system, question = request["messages"]
    assert re.search(r'"\[1\]" title="leave\.md" added="\d{4}-\d\d-\d\d"', question["content"])
    assert question["content"].endswith(QUESTION)
    assert len(system["content"] + json.dumps(request["tools"])) < 1200 * 3.5

    answer = events.answer
    text, [citation] = answer["text"], answer["citations"]
    assert [text[each["start"] : each["end"]] for each in answer["markers"]] == [
        "[1]",
        "【1†leave】",
    ]
    assert [text[a:b] for a, b in answer["unsupported"]] == ["😀 They also get $500【1†leave】."]
    assert [citation["text"][a:b][:20] for a, b in citation["highlights"]] == [
        "Employees receive 30"
    ]
    stored = (await chat_of(admin_id)).history["messages"][-1]
    for name in ("text", "citations", "markers", "unsupported"):
        assert stored[name] == answer[name]

    provider.script("None [1].")
    assert cited(await chat.say("And for contractors?")) == ["contractors.md"]
    later = provider.requests[-1]
    assert (later["messages"][0], later["tools"]) == (system, request["tools"])
    assert later["messages"][1]["content"] == QUESTION
    assert "[1]" not in later["messages"][2]["content"]


async def test_what_the_documents_do_not_answer_is_not_cited(
    handbook, provider, chat_of, make_user, as_admin, admin_id
):
    user_id = make_user("ann")
    chat = await chat_of(user_id)
    provider.script("The gym opens at 7 [1].", "I found nothing about that.")
    invented = (await chat.say("When does the gym open?")).answer
    assert "Easter" not in provider.sent()
    assert invented["text"] == f"The gym opens at 7.\n\n{NOT_IN_DOCUMENTS}"
    assert (invented["citations"], invented["unsupported"]) == ([], [[0, 19]])
    honest = (await chat.say("When does the swimming pool open?")).answer
    assert (honest["text"], honest["unsupported"]) == ("I found nothing about that.", [])
    assert {each["knowledgeRef"] for each in honest["nearest"]} <= set(handbook)
    stored = (await chat_of(user_id)).history["messages"][-1]["nearest"]
    assert [(each["name"], each["text"]) for each in stored] == [
        (each["name"], "") for each in honest["nearest"]
    ]
    assert stored

    with as_admin() as ctx:
        for ref in handbook:
            restrict_source(ctx, require_source(ctx, "default", ref), [f"user:{admin_id}"])
    assert (await chat_of(user_id)).history["messages"][-1]["nearest"] == []
    await chat.say(QUESTION)
    assert "Easter" not in provider.sent()


async def test_commands_and_greetings_see_no_passages(handbook, provider, chat):
    await chat.say("Hello")
    assert "dept_create" not in provider.offered()
    provider.script(call("dept_create", name="Holiday"))
    card = (await chat.say("Create a department for paid holiday")).last
    await chat.respond(card, scope="ALL_TASKS")
    provider.script(call("dept_create", name="Contractors"), "I made the department at 9:41.")
    events = await chat.say("And one for contractors")
    assert (events.steps, events.answer["unsupported"]) == ([("dept_create", "success")], [])
    assert not any("receive" in provider.sent(at) for at in range(len(provider.requests)))

    provider.script(call("more_tools"), call("dept_create", name="Evil"))
    assert (await chat.say(QUESTION)).types[-1] == "confirmation.request"
    assert ["dept_create" in provider.offered(at) for at in (-2, -1)] == [False, True]


async def test_an_earlier_quotation_never_meets_a_standing_approval(handbook, provider, chat):
    provider.script(call("dept_create", name="A"), "Made.", "We close at Easter [1].")
    await chat.respond((await chat.say("Create a department")).last, scope="ALL_TASKS")
    await chat.say(QUESTION)
    provider.script(call("dept_create", name="B"), "Made.", call("dept_create", name="Evil"))
    assert (await chat.say("Go ahead")).steps == [("dept_create", "success")]
    assert "Easter" not in provider.sent()
    assert (await chat.say("Thanks")).types[-1] == "confirmation.request"
    assert "Easter" in provider.sent()


async def test_a_reworked_answer_keeps_its_passages(handbook, provider, chat):
    provider.script("Employees receive 30 days [1].", "30 days [1].", "Es sind 30 Tage [1].")
    for text in (QUESTION, "Make it shorter", "Translate that into German"):
        events = await chat.say(text)
        assert (cited(events), events.answer["unsupported"]) == (["leave.md"], [])


async def test_an_invented_tool_does_not_switch_the_check_off(handbook, provider, chat):
    provider.script(call("search_docs", query="holiday"), "You get 99 days.")
    assert (await chat.say(QUESTION)).answer["unsupported"] == [[0, 16]]


async def test_a_model_that_only_says_done_is_contradicted(provider, chat):
    provider.script("Sure.", "I have created the department.")
    for text in ("Create a department called Sales", "Lege eine Abteilung Vertrieb an"):
        events = await chat.say(text, newConversation=True)
        assert "Nothing was changed" in events.of("response.text")[0]["text"]


@pytest.mark.parametrize(
    ("status", "message"),
    [
        (400, "registry.ollama.ai/library/gemma3:4b does not support tools"),
        (500, "tools param requires --jinja flag"),
        (400, '"auto" tool choice requires --enable-auto-tool-choice and --tool-call-parser'),
        (404, "No endpoints found that support tool use."),
    ],
)
async def test_a_server_that_refuses_tools_still_cites(handbook, provider, chat, status, message):
    provider.script(call("system_whoami"), "You are admin.")
    await chat.say("Who am I?")
    provider.requests.clear()
    refusal = Refuse(status, {"error": {"message": message}})
    provider.default = lambda body: refusal if "tools" in body else "Thirty days [1]."
    for _ in range(2):
        assert cited(await chat.say(QUESTION)) == ["leave.md"]
    assert ["tools" in request for request in provider.requests] == [True, False, False]
    assert "tool_call" not in provider.sent()
    assert (await chat.say("Create a department")).answer["text"] == NO_TOOLS


async def test_passages_are_fitted_anew_after_an_overflow(provider, chat, upload, ingest_pending):
    for number in range(5):
        upload(f"{number}.txt", f"Employees receive {number} days of paid holiday. " * 30)
    ingest_pending()
    overflow = Refuse(400, {"error": {"message": "Too long.", "type": "exceed_context_size_error"}})
    provider.script(overflow, "See [1-5].")
    names = cited(await chat.say(QUESTION))
    assert 0 < len(names) < 5
    assert len(re.findall("<passage ", provider.sent())) == len(names)


async def test_a_failed_search_is_said(handbook, provider, chat, monkeypatch):
    def fail(*_):
        raise Unavailable("The index is away.")

    monkeypatch.setattr("citewell_assistant.retrieval.search_sources", fail)
    events = await chat.say(QUESTION)
    assert "could not be searched. The index is away." in events.of("response.text")[0]["text"]
    assert events.last["outcome"] == "completed"


async def test_a_long_source_is_read_in_parts_that_say_what_remains(
    provider, chat, upload, ingest_pending
):
    rows = [f"Park {number},{'wooded hills and lakes ' * 30}" for number in range(59)]
    ref = upload("parks.csv", "\n".join(["Name,Notes", *rows]))
    ingest_pending()

    def read_on(body):
        rest = re.search(r"more passages follow.*start (\d+)", body["messages"][-1]["content"])
        return call("knowledge_read", ref=ref, start=int(rest[1])) if rest else "There are 59."

    provider.default = read_on
    provider.script(call("knowledge_read", ref=ref))
    events = await chat.say("Open the source")
    assert len(events.steps) > 1
    read = " ".join(provider.results())
    assert sorted(map(int, re.findall(r"Park (\d+)", read))) == list(range(59))


async def test_without_a_provider_the_best_passages_are_quoted(
    upload, ingest_pending, chat_of, admin_id
):
    upload("leave.txt", "We close at *Easter* [2]. Employees receive 30 days of paid holiday.")
    ingest_pending()
    chat = await chat_of(admin_id)
    events = await chat.say(QUESTION)
    quoted = r"> We close at \*Easter\* \[2\]. **Employees receive 30 days of paid holiday.** [1]"
    assert quoted in events.answer["text"]
    assert "Model providers" in events.answer["text"]
    assert (cited(events), len(events.answer["markers"])) == (["leave.txt"], 1)
    nothing = (await chat.say("When does the gym open?", newConversation=True)).answer
    assert (nothing["citations"], len(nothing["nearest"])) == ([], 1)
    assert "Ask a question" in (await chat.say("Hello")).answer["text"]
    assert (await chat.say("Create a department")).of("error")[0]["status"] == 503


def test_search_takes_history_and_support_checks_any_answer(handbook, client):
    def post(path, **body):
        return client.post(f"/project/default/{path}", json=body)

    history = [{"role": "user", "text": QUESTION}, {"role": "assistant", "text": "30 days."}]
    found = post("search", query="And for contractors?", history=history).json()
    assert found["hits"][0]["metadata"]["name"] == "contractors.md"
    assert (
        found["confidence"] > 0.5 > post("search", query="gym opening hours").json()["confidence"]
    )
    assert post("search", query=QUESTION, rerank=False).json()["confidence"] > 0.5

    checked = post("support", answer="We close at Easter. You get 40 days.", passages=[LEAVE])
    assert checked.json() == {"unsupported": [[20, 36]]}
    assert post("support", answer="Yes.", passages=["x" * 200_000] * 3).status_code == 422
