import json

from support.provider import call

ANALYTICS = "/project/default/analytics"


async def test_a_real_conversation_is_counted_exported_and_explained(
    provider, chat, chat_of, client, make_agent, make_user, upload, ingest_pending
):
    upload("leave.txt", "The leave policy.")
    ingest_pending()
    provider.script(call("knowledge_search", query="leave"), "Thirty days [1].", "No idea.")
    asker = await chat_of(make_user("vera"))
    await asker.say("Leave?", agentId=make_agent())
    await asker.say("=Lunch?")

    totals = client.get(ANALYTICS, params={"timeZone": "Asia/Kolkata"}).json()["totals"]
    file = client.get(f"{ANALYTICS}/export", params={"format": "csv", "table": "uncited-questions"})
    provider.script(
        call("analytics_overview"),
        call("analytics_sources", which="most_cited"),
        call("analytics_uncited_questions"),
        "So.",
    )
    await chat.say("How are we doing?")

    assert (totals["conversations"], totals["questions"], totals["uncited"]) == (1, 2, 1)
    assert '"Helper","\'=Lunch?"' in file.text
    assert file.headers["content-disposition"].startswith('attachment; filename="uncited-')
    overview, sources, questions = map(json.loads, provider.results())
    assert overview["totals"] == totals
    assert sources["items"][0]["name"] == "leave.txt"
    assert questions["items"][0]["question"] == "=Lunch?"
