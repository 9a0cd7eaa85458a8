"""What follows an answer, for clients that show only text: links to confirm, and the sources."""

import re

from citewell_api.openai_api.schemas import (
    Annotation,
    CompletionMessage,
    LinkedCitation,
    UrlCitation,
)
from citewell_assistant.agents import AgentAnswer
from citewell_assistant.quoting import plain_text
from citewell_core.conversations.schemas import Citation, ConfirmationCard
from citewell_core.links import confirmation_link
from citewell_knowledge.answers.markers import without_markers

_CONFIRM = "**Waiting for your confirmation**"
_SOURCES = "**Sources**"
_UNSUPPORTED = "**Not found in the sources**"
_NEAREST = "**Nearest passages**"
_HEADINGS = "|".join(map(re.escape, (_CONFIRM, _SOURCES, _UNSUPPORTED, _NEAREST)))
_FOOTER = re.compile(rf"\n\s*(?:{_HEADINGS})\s*\n")


def with_footer(
    text: str, answer: AgentAnswer, cards: list[ConfirmationCard], base_url: str
) -> CompletionMessage:
    citations, statements = answer.citations, answer.unsupported_statements
    if statements:
        text += f"\n\n{_UNSUPPORTED}\n"
    for statement in statements:
        text += f"\n- {plain_text(without_markers(statement))}"
    if answer.nearest:
        text += f"\n\n{_NEAREST}\n"
    for passage in answer.nearest:
        text += f"\n- [{plain_text(_title(passage))}]({passage.link_at(base_url)})"
    if cards:
        text += f"\n\n{_CONFIRM}\n"
    for card in cards:
        text += f"\n- [{plain_text(card.title)}]({confirmation_link(base_url, card.id)})"
    if citations:
        text += f"\n\n{_SOURCES}\n"
    linked, annotations = [], []
    for citation in sorted(citations, key=lambda each: each.number):
        link, title = citation.link_at(base_url), _title(citation)
        line = f"[{citation.number}] [{plain_text(title)}]({link})"
        text += f"\n- {line}"
        place = UrlCitation(
            url=link, title=title, start_index=len(text) - len(line), end_index=len(text)
        )
        annotations.append(Annotation(url_citation=place))
        linked.append(LinkedCitation(**dict(citation), link=link))
    return CompletionMessage(
        content=text, annotations=annotations, citations=linked, unsupported=statements
    )


def without_footer(text: str) -> str:
    """A model that saw it in the history would start to write its own."""
    return _FOOTER.split(text, maxsplit=1)[0]


def _title(citation: Citation) -> str:
    place = f"page {citation.page}" if citation.page else citation.section
    return ", ".join(filter(None, (citation.name, place)))
