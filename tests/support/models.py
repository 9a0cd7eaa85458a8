"""Steps for the scripted provider that depend on the request, for requests in any order."""

import json

from support.provider import call


def searching_agent(answer="See the handbook [1].", judge=lambda case: True):
    """Searches for the user's question and answers. As a judge it says what `judge` returns."""

    def step(body):
        first, last = body["messages"][0], body["messages"][-1]
        if first["content"].startswith("You judge"):
            verdict = judge(json.loads(last["content"]))
            is_raw = not isinstance(verdict, bool)
            return verdict if is_raw else json.dumps({"reason": "Compared.", "passed": verdict})
        if last["role"] == "tool" or "tools" not in body:
            return answer
        return call("knowledge_search", query=last["content"].splitlines()[-1])

    return step
