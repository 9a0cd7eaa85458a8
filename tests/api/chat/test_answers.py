import base64

from citewell_core.conversations.tool_log import ToolLogQuery, list_tool_log
from citewell_core.parsing import isolated_parser
from citewell_core.sources.access import require_source
from citewell_core.sources.restrictions import restrict_source
from support.provider import Say, call
from support.provider_frames import INPUT_TOKENS

WARRANTY = "# Warranty\n\nThe kettle's warranty lasts two years.\n\n# Care\n\nDescale it monthly.\n"


def attached(name, content):
    return [{"name": name, "data": base64.b64encode(content).decode()}]


async def test_a_new_user_gets_a_cited_answer_that_survives_a_reload(
    provider, chat_of, make_user, upload, ingest_pending
):
    ref = upload("kettle.md", WARRANTY)
    ingest_pending()
    provider.requests.clear()
    user_id = make_user("ann")
    chat = await chat_of(user_id)
    provider.script(call("knowledge_search", query="warranty"), "Two years [1], not [9] or `[2]`.")

    events = await chat.say("How long is the warranty?")

    assert events.types[0] == "loading.start"
    assert events.last["outcome"] == "completed"
    assert [s["status"] for s in events.of("response.function.call")] == ["running", "completed"]
    (citation,) = events.answer["citations"]
    assert (citation["number"], citation["knowledgeRef"], citation["revision"]) == (1, ref, 1)
    assert "two years" in citation["text"]
    assert '"[1]" title="kettle.md"' in provider.results()[0]
    assert len(provider.requests) == 2

    question, answer = (await chat_of(user_id)).history["messages"]
    assert question["text"] == "How long is the warranty?"
    assert (answer["id"], answer["citations"]) == (events.answer["streamId"], [citation])
    assert answer["steps"][0]["name"] == "knowledge_search"
    assert answer["inputTokens"] == 2 * INPUT_TOKENS

    provider.script("As I said [1].")
    assert (await chat.say("Thanks!")).answer["citations"] == []
    assert "lasts two years" not in provider.sent()
    assert "Two years, not" in provider.sent()


async def test_only_the_first_message_gets_a_welcome(provider, chat):
    await chat.say("Hello")
    await chat.say("Hello", newConversation=True)
    assert ["first message" in provider.sent(at) for at in (0, 1)] == [True, False]


async def test_a_lost_source_is_not_handed_out_again(
    provider, chat_of, make_user, upload, ingest_pending, as_admin, admin_id
):
    ref = upload("kettle.md", WARRANTY)
    ingest_pending()
    user_id = make_user("ann")
    chat = await chat_of(user_id)
    provider.script(call("knowledge_read", ref=ref, position=0), "See [1].")
    assert (await chat.say("Read it")).answer["citations"][0]["available"]

    with as_admin() as ctx:
        restrict_source(ctx, require_source(ctx, "default", ref), [f"user:{admin_id}"])

    history = (await chat_of(user_id)).history
    assert history["messages"][-1]["citations"][0]["available"] is False
    assert "kettle" not in str(history)
    provider.script(call("knowledge_search", query="warranty"), call("knowledge_read", ref=ref))
    events = await chat.say("Once more")
    assert events.steps == [("knowledge_search", "success"), ("knowledge_read", "failed")]
    assert "Nothing was found" in provider.results()[-2]
    assert "kettle" not in provider.sent()


async def test_the_tool_log_holds_no_text_of_a_restricted_source(
    provider, chat, upload, ingest_pending, as_admin, admin_id
):
    ref = upload("kettle.md", WARRANTY, readers=[f"user:{admin_id}"])
    ingest_pending()
    copied = call("dept_list", search="two years")
    by_result = call("knowledge_ingestions")
    by_argument = call("knowledge_get", ref=ref)
    for reading in (call("knowledge_search", query="warranty"), by_argument, by_result):
        provider.script(reading, copied, "Read.", copied, "Done.")
        await chat.say("Read it", newConversation=True)
        assert (await chat.say("Go on")).steps == [("dept_list", "success")]
    provider.script(call("nested", items=[{"sourceRef": ref, "answer": "two years"}]))
    await chat.say("Keep it", newConversation=True)
    provider.script(call("knowledge_edit", ref=ref, description="Lasts two years"))
    assert (await chat.say("Describe it", newConversation=True)).last["tool"] == "knowledge_edit"
    with as_admin() as ctx:
        rows = list_tool_log(ctx, ToolLogQuery()).items
    assert "two years" not in str(rows)
    assert (rows[0].arguments["ref"], rows[-1].arguments) == (ref, {"query": "warranty"})


async def test_text_after_a_tool_call_is_a_new_message(provider, chat):
    provider.script(Say("Let me look.", [("system_whoami", {})]), "You are the administrator.")
    events = await chat.say("Who am I?")
    finals = [part for part in events.of("response.stream.text") if part["final"]]
    assert [part["text"] for part in finals] == ["Let me look.", "You are the administrator."]
    assert finals[0]["streamId"] != finals[1]["streamId"]


async def test_chunks_are_batched_and_add_up(provider, chat):
    provider.script(Say([f"{n} " for n in range(500)]))
    *parts, final = (await chat.say("Count")).of("response.stream.text")
    assert "".join(part["text"] for part in parts) == final["text"]
    assert parts[0]["text"] == "0 "
    assert max(len(part["text"].split()) for part in parts) <= 64
    assert len(parts) < 250


async def test_navigating_changes_the_tools_for_the_next_round(provider, chat):
    await chat.emit("navigate.knowledge.list", {})
    provider.script(call("navigate", place="project.list"), call("project_list"), "One project.")
    events = await chat.say("Which projects do I have?")
    assert {"dept_create", "project_list"}.isdisjoint(provider.offered(0))
    assert "project_list" in provider.offered(1)
    assert "An account groups projects" in provider.sent(1)
    assert events.of("render.project.list")[0]["path"] == "/projects?project=default"
    assert events.steps[-1] == ("project_list", "success")


async def test_the_prompt_has_the_open_object_and_what_was_done_by_hand(provider, chat, upload):
    ref = upload("kettle.md", WARRANTY)
    await chat.emit("navigate.knowledge.detail", {"ref": ref})
    await chat.emit("dept.created", {"name": "Sales"})
    await chat.say("What is this?")
    system, question = provider.requests[-1]["messages"]
    assert "kettle.md" in system["content"]
    assert "Today is" in system["content"]
    assert 'dept.created {"name":"Sales"}' in question["content"]
    await chat.say("And now?")
    assert provider.requests[-1]["messages"][-1]["content"] == "And now?"


async def test_an_attachment_is_read_and_can_become_a_source(provider, chat, ingest_pending, found):
    provider.script("It is about a kettle.")
    await chat.say("What is this?", attachments=attached("kettle.md", WARRANTY.encode()))
    assert "lasts two years" in provider.sent()

    provider.script(call("knowledge_add", attachment="kettle.md", name="Kettle"), "Added.")
    card = (await chat.say("Add it")).last
    assert card["preview"]["summary"] == "Add a source: Kettle"
    assert (await chat.respond(card)).steps == [("knowledge_add", "success")]
    ingest_pending()
    assert found("warranty")[0].metadata.name == "Kettle"


async def test_an_attachment_leaves_the_parser_of_live_pages_free(chat, installation, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr("citewell_core.parsing.IsolatedParser", object)  # One that cannot parse.
        installation.shared(isolated_parser)
    events = await chat.say("What is this?", attachments=attached("kettle.md", WARRANTY.encode()))
    assert events.last["outcome"] == "completed"


async def test_a_long_attachment_is_cut_with_a_notice(provider, chat):
    events = await chat.say("Summarise", attachments=attached("a.txt", b"many words. " * 100_000))
    assert "Only the start of a.txt" in events.of("response.text")[0]["text"]
    assert events.last["outcome"] == "completed"


async def test_bad_attachments_are_refused_by_name(provider, chat):
    for attachments, reason in [
        (attached("big.txt", b"x" * 21 * 2**20), "20 MB"),
        (attached("broken.pdf", b"not a PDF \x00\x01"), "broken.pdf: "),
        (attached("tool.exe", b"MZ"), "tool.exe: "),
        ([{"name": "a.txt", "data": "***"}], "not Base64"),
    ]:
        events = await chat.say("Look", attachments=attachments)
        assert events.types == ["error", "loading.end"]
        assert reason in events[0]["payload"]["message"]
    assert (await chat.say("Hello")).answer["text"] == "OK."


async def test_a_failed_ingestion_is_explained(provider, chat, upload, ingest_pending):
    upload("broken.pdf", b"%PDF-1.7 nothing follows")
    ingest_pending()
    provider.script(call("knowledge_ingestions", failed_only=True))
    await chat.say("Why did it fail?")
    assert "could not be parsed" in provider.results()[0]
