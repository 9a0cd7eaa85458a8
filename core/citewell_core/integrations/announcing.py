"""Tells an agent's webhooks about its conversations."""

from collections.abc import Collection
from concurrent.futures import Future
from typing import Any

from sqlalchemy import select
from sqlalchemy.orm import Session

from citewell_core.agents.records import AgentRevision, AgentTurn
from citewell_core.agents.turns import TEST_CHANNEL
from citewell_core.conversations.records import Conversation, Message
from citewell_core.installation import Installation
from citewell_core.integrations.courier import Courier
from citewell_core.integrations.privacy import drew_on_restricted
from citewell_core.integrations.records import Delivery, Integration, IntegrationKind, WebhookEvent
from citewell_core.people.records import User


def announce(
    installation: Installation,
    db: Session,
    event: WebhookEvent,
    revision: AgentRevision,
    question_id: str,
    channel: str,
    carried: Collection[str] = (),
) -> list[Future[None]]:
    """Returns the first attempts, for whoever wants to wait for them."""
    if not revision.webhooks or channel == TEST_CHANNEL:
        return []
    chosen = select(Integration).where(Integration.id.in_(revision.webhooks))
    usable = chosen.filter_by(
        project_id=revision.agent.project_id, kind=IntegrationKind.WEBHOOK, enabled=True
    )
    webhooks = [each for each in db.scalars(usable) if event in each.events]
    question, turn = db.get(Message, question_id), db.get(AgentTurn, question_id)
    # Without the turn's record, nothing says which sources its answer drew on.
    if not webhooks or question is None or (event is WebhookEvent.ANSWERED and turn is None):
        return []
    conversation = db.get_one(Conversation, question.conversation_id)
    user = db.get_one(User, conversation.user_id)
    facts: dict[str, Any] = {
        "projectId": revision.agent.project_id,
        "agent": {"id": revision.agent_id, "name": revision.name, "revision": revision.number},
        "conversationId": conversation.id,
        "questionId": question.id,
        "user": {"id": user.id, "username": user.username},
        "channel": channel,
        "trial": conversation.agent_id != revision.agent_id,
    }
    if turn:
        facts |= {
            "completed": turn.completed,
            "latencyMs": turn.latency_ms,
            "inputTokens": turn.input_tokens,
            "outputTokens": turn.output_tokens,
            "citationCount": turn.citation_count,
        }
    withheld = drew_on_restricted(db, conversation.id, carried)
    deliveries = [
        Delivery(
            integration_id=each.id,
            user_id=user.id,
            event=event,
            facts=facts,
            may_hold_text=each.include_text and not withheld,
        )
        for each in webhooks
    ]
    return [*map(installation.shared(Courier).send, deliveries)]
