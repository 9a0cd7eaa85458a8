"""The search that comes before the model is asked, so that a usual answer takes one request."""

from dataclasses import dataclass, field

from citewell_assistant.calls import ToolContext
from citewell_assistant.dispatcher import may_use
from citewell_assistant.events import ChatError
from citewell_assistant.evidence import Evidence
from citewell_assistant.intent import reworks
from citewell_assistant.registry import registry
from citewell_assistant.tools.knowledge import unread_note
from citewell_assistant.transcript import Entry, storable
from citewell_core.conversations.schemas import Citation
from citewell_core.errors import Denied, NotFound
from citewell_core.installation import roll_back
from citewell_core.sources.search import EarlierMessage, SearchRequest, search_sources
from citewell_knowledge.reranking import LOW_CONFIDENCE
from citewell_knowledge.search import QUERY_CHARACTERS

# A small model heeds what it read last, so these stand between the passages and the question.
ANSWER_FROM_PASSAGES = (
    "Answer the user's question from these passages, in a few sentences of your own, with "
    "citations such as [1]. If they do not answer it, say only that you found nothing."
)
NOTHING_ANSWERS = "The documents were searched for this question, and no passage answers it."
_EARLIER_MESSAGES = 6
_WORDING_BYTES = 250


@dataclass(frozen=True, slots=True)
class Retrieval:
    passages: list[Citation] = field(default_factory=list)
    confident: bool = False
    note: str = ""
    failure: str = ""
    """For the user."""

    @property
    def is_empty(self) -> bool:
        return not (self.passages or self.note or self.failure)

    def entry(self, evidence: Evidence, room: int) -> Entry:
        """A weak model cites whatever it is shown, so it is shown only what may answer."""
        evidence.searched = not self.failure
        if self.failure:
            return Entry(role="user", text=f"[{self.failure}]", passages=True)
        if self.confident:
            evidence.forget()  # They are fitted anew if the first request was too long.
            shown = evidence.present(self.passages, room - _WORDING_BYTES)
            text = f"{shown}\n\n{ANSWER_FROM_PASSAGES}"
        else:
            text, evidence.nearest = NOTHING_ANSWERS, self.passages
        return Entry(
            role="user",
            text=f"{text} {self.note}".rstrip() + "\n\nQuestion:",
            passages=True,
            untrusted=self.confident or bool(self.note),  # A note can name a web page.
        )


def retrieve(ctx: ToolContext, question: str, turns: list[list[Entry]]) -> Retrieval | None:
    """None where `knowledge_search` may not be called, whose rights and reach it has."""
    if not may_use(ctx, registry().tools["knowledge_search"]):
        return None
    history = [
        EarlierMessage(role=entry.role, text=storable(entry.text[:QUERY_CHARACTERS]))
        for turn in turns[-_EARLIER_MESSAGES:]
        for entry in turn
        if entry.role != "tool" and entry.text
    ]
    # "Make it shorter" needs the passages of the question before it.
    while history and reworks(question):
        earlier = history.pop()
        question = earlier.text if earlier.role == "user" else question
    query = question.strip()[-QUERY_CHARACTERS:]
    request = SearchRequest(query=query, history=history[-_EARLIER_MESSAGES:])
    try:
        found = search_sources(ctx, ctx.project_id, request, ctx.requester.only_global_and)
    except (Denied, NotFound):  # No project is open, which the model is told.
        return None
    except Exception as error:
        roll_back(ctx.db)
        problem = ChatError.of(error).message
        return Retrieval(failure=f"The documents could not be searched. {problem}")
    passages = [Citation.of(hit) for hit in found.hits]
    return Retrieval(passages, found.confidence >= LOW_CONFIDENCE, unread_note(ctx, found))
