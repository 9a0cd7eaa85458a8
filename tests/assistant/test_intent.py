import pytest

from citewell_assistant.intent import Intent, intent_of

MESSAGES = {
    Intent.QUESTION: [
        "How do I create a department?",
        "parental leave",
        "Hi, how long is the warranty?",
        "Create a summary of the travel document",
        "Show me the document about parental leave",
        "List the steps for filing an expense",
        "change of address",
        "Check the documents for our refund policy",
        "I need to change my bank account for payroll",
        "List the documents I need for a visa application",
        "Delete customer data: what is the procedure?",
        "Make it shorter",
        "Can I delete customer data?",
        "Wie lange dauert die Probezeit?",
    ],
    Intent.GREETING: ["Hello!", "thanks a lot", "What can you do for me?", "Danke", "", "👍"],
    Intent.LOOK: ["List the users", "show me all my sources", "Go to the trash", "Please do it"],
    Intent.CHANGE: [
        "create a department",
        "Could you please add a role called Auditors?",
        "Delete the kettle manual",
        "I’d like to rename Sales to Revenue",
        "Add https://example.org/prices",
        "Add it",
        "Add Bob as an editor",
        "Empty the trash",
        "I need a new department called Legal",
    ],
}


@pytest.mark.parametrize(
    ("text", "intent"), [(text, intent) for intent, texts in MESSAGES.items() for text in texts]
)
def test_intents(text, intent):
    assert intent_of(text) is intent


def test_a_command_goes_on_until_a_question_is_asked():
    earlier = ["Create a department"]
    assert intent_of("Call it Sales", earlier).is_command
    assert intent_of("And another, Support", [*earlier, "Sales"]).is_command
    assert intent_of("Can contractors get their laptop paid?", earlier) is Intent.QUESTION
    assert intent_of("What is their budget?", earlier) is Intent.QUESTION
    assert intent_of("And for contractors?", ["How much leave is there?"]) is Intent.QUESTION
