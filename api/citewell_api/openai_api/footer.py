"""What follows an answer, for clients that show only text: links to confirm, and the sources."""

import re

from citewell_api.openai_api.schemas import (
    Annotation,
    CompletionMessage,
    LinkedCitation,
    UrlCitation,
)
from citewell_core.conversations.schemas import Citation, ConfirmationCard
from citewell_core.links import confirmation_link

_CONFIRM = "**Waiting for your confirmation**"
_SOURCES = "**Sources**"
_FOOTER = re.compile(rf"\n\s*(?:{re.escape(_CONFIRM)}|{re.escape(_SOURCES)})\s*\n")
_MARKUP = re.compile(r"[\\`*\[\]<>&]")


def with_footer(
    text: str, citations: list[Citation], cards: list[ConfirmationCard], base_url: str
) -> CompletionMessage:
    if cards:
        text += f"\n\n{_CONFIRM}\n"
    for card in cards:
        text += f"\n- [{_plain(card.title)}]({confirmation_link(base_url, card.id)})"
    if citations:
        text += f"\n\n{_SOURCES}\n"
    linked, annotations = [], []
    for citation in sorted(citations, key=lambda each: each.number):
        link, title = citation.link_at(base_url), _title(citation)
        line = f"[{citation.number}] [{_plain(title)}]({link})"
        text += f"\n- {line}"
        place = UrlCitation(
            url=link, title=title, start_index=len(text) - len(line), end_index=len(text)
        )
        annotations.append(Annotation(url_citation=place))
        linked.append(LinkedCitation(**dict(citation), link=link))
    return CompletionMessage(content=text, annotations=annotations, citations=linked)


def without_footer(text: str) -> str:
    """A model that saw it in the history would start to write its own."""
    return _FOOTER.split(text, maxsplit=1)[0]


def _title(citation: Citation) -> str:
    place = f"page {citation.page}" if citation.page else citation.section
    return ", ".join(filter(None, (citation.name, place)))


def _plain(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", " ".join(text.split()))
