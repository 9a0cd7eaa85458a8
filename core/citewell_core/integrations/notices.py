"""Words the events that webhooks get."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from pydantic_core import to_json
from sqlalchemy.orm import Session

from citewell_core.agents.turns import answers_to
from citewell_core.conversations.records import Message
from citewell_core.database import new_id, now
from citewell_core.integrations.privacy import drew_on_restricted
from citewell_core.integrations.records import Delivery, Integration, WebhookEvent

_CITATION_FIELDS = ("number", "knowledgeRef", "name", "page")


@dataclass(frozen=True, slots=True)
class Notice:
    event: str
    data: dict[str, Any]
    id: str = field(default_factory=new_id)
    """The same in every attempt, so that a receiver can ignore repeats."""
    timestamp: datetime = field(default_factory=now)

    @property
    def body(self) -> bytes:
        return to_json({"type": self.event, "timestamp": self.timestamp, "data": self.data})


def notice_of(db: Session, delivery: Delivery, webhook: Integration) -> Notice:
    """Each attempt reads the text anew, as it may have been deleted or restricted meanwhile."""
    data = dict(delivery.facts)
    if webhook.include_text:
        question = db.get(Message, data["questionId"]) if delivery.may_hold_text else None
        if question and not drew_on_restricted(db, question.conversation_id):
            data |= _text(db, question, delivery.event is WebhookEvent.ANSWERED)
        else:
            data["textWithheld"] = True
    return Notice(delivery.event, data, delivery.id, delivery.created_at)


def _text(db: Session, question: Message, answered: bool) -> dict[str, Any]:
    if not answered:
        return {"question": question.text}
    answers = answers_to(db, question)
    return {
        "question": question.text,
        "answer": "\n\n".join(answer.text for answer in answers if answer.text),
        "citations": [
            {name: citation.get(name) for name in _CITATION_FIELDS}
            for answer in answers
            for citation in answer.citations
        ],
    }
