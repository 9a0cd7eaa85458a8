"""Reads what a provider's refusal says about its model. None of them has a code for this."""

import re

_WANTS_RESPONSES = re.compile(r"/responses|responses api|tools? with reasoning", re.IGNORECASE)
_TOOLS = re.compile(r"\btools?\b|tool.(?:choice|call)|function.call", re.IGNORECASE)
_LACKS = re.compile(
    r"support|requires --|unrecognized|unknown (?:param|field)|not (?:enabled|permitted|allowed)",
    re.IGNORECASE,
)
_ONE_TOOL = re.compile(r"schema|\.parameters|\bmessages\b", re.IGNORECASE)


def wants_responses(said: str) -> bool:
    """The model has tools, but only on the Responses API."""
    return bool(_WANTS_RESPONSES.search(said))


def refuses_tools(said: str) -> bool:
    """The model or its server takes no tools at all."""
    about_all = not (_ONE_TOOL.search(said) or wants_responses(said))
    return about_all and bool(_TOOLS.search(said) and _LACKS.search(said))
