from pathlib import Path

from citewell_assistant.events import CLIENT_PAYLOADS, SERVER_PAYLOADS
from citewell_assistant.registry import registry

MANUAL = "\n".join(page.read_text() for page in Path(__file__).parents[2].glob("docs/*.md"))


def test_every_tool_event_and_place_is_documented():
    events = [payload.type for payload in (*CLIENT_PAYLOADS, *SERVER_PAYLOADS)]
    names = [*registry().tools, *events, *registry().places]
    assert [name for name in names if f"`{name}" not in MANUAL] == []
