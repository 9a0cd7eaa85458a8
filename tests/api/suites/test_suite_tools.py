import base64
import json

from support.provider import call


async def test_deleting_an_element_a_group_and_an_evaluation_are_confirmed_apart(
    provider, chat, client
):
    groups = [
        {"name": name, "elements": [{"name": f"{name}{n}", "type": "text"} for n in (1, 2)]}
        for name in "AB"
    ]
    made = client.post("/project/default/evaluations", json={"name": "Tone", "groups": groups})
    own = {"evaluation_id": made.json()["id"]}
    provider.script(
        call("navigate", place="evaluation.list"),
        call("evaluation_delete_element", **own, base_revision=1, element="a1"),
        call("evaluation_delete_element", **own, base_revision=2, element="A2"),
        call("evaluation_delete_group", **own, base_revision=3, group="A"),
        call(
            "evaluation_set_element",
            **own,
            base_revision=4,
            group="C",
            element={"name": "B1", "type": "yes_no"},
        ),
        call("evaluation_delete", **own),
    )
    events, titles = await chat.say("Tidy up"), []
    while events.types[-1] == "confirmation.request":
        titles.append(events.last["title"])
        events = await chat.respond(events.last, len(titles) < 5, "SESSION")

    assert titles == [
        "Delete an output element",
        "Delete an output element",  # No standing approval covers what is dangerous.
        "Delete a group of output elements",
        "Set an output element",
        "Delete an evaluation, with every revision and result",
    ]
    [kept] = client.get("/project/default/evaluations").json()
    left = {g["name"]: [e["name"] for e in g["elements"]] for g in kept["definition"]["groups"]}
    assert left == {"B": ["B2"], "C": ["B1"]}


async def test_questions_are_imported_and_added_but_not_logged(provider, chat, client, make_suite):
    suite = make_suite()
    own = {"suite_id": suite.rpartition("/")[2]}
    provider.script(
        call("navigate", place="test.suite.list"),
        call("suite_import", **own, attachment="q.csv"),
        call("suite_add_questions", **own, questions=[{"question": "Bonus?", "mustSay": "Large"}]),
    )
    data = base64.b64encode(b"question;answer\nHow long?;Thirty days").decode()
    events = await chat.say("Add these", attachments=[{"name": "q.csv", "data": data}])
    assert "How long?" in json.dumps(events.last)
    await chat.respond((await chat.respond(events.last)).last)

    assert client.get(suite).json()["caseCount"] == 2
    log = client.get("/ai/tool-logs").raise_for_status().text
    assert ("suite_add_questions" in log, "Bonus" in log) == (True, False)


async def test_staff_have_the_assistant_talk_to_a_draft(
    provider, chat, chat_of, make_agent, make_user
):
    agent = make_agent(instructions="Speak like a pirate.", published=False)
    provider.script(
        call("navigate", place="agent.list"),
        call("agent_converse", agent_id=agent, message="Hello"),
        "Ahoy!",
        "It greets.",
    )
    events = await chat.say("Try it")
    assert events.steps[-1] == ("agent_converse", "success")
    assert ("pirate" in provider.sent(-2), "Ahoy!" in provider.results()[-1]) == (True, True)

    own = events.last["conversationId"]
    provider.script(call("agent_converse", agent_id=agent, message="Hello", conversation_id=own))
    assert (await chat.say("Go on")).steps == [("agent_converse", "failed")]

    provider.script(call("navigate", place="agent.list"))
    await (await chat_of(make_user("erin", "editor"))).say("Try it")
    assert {"agent_get", "agent_converse"} & set(provider.offered()) == {"agent_get"}
