"""What chat clients need: agents by model name, and conversations that they name by content."""

import hashlib
from collections.abc import Collection

from pydantic_core import to_json
from sqlalchemy import select

from citewell_core.agents.access import revision_at
from citewell_core.agents.reading import model_name
from citewell_core.agents.records import Agent, AgentRevision, AgentTurn, RevisionState, UserSource
from citewell_core.agents.turns import sources_read_in
from citewell_core.context import Context
from citewell_core.conversations.records import Confirmation, ConfirmationState, Conversation
from citewell_core.conversations.schemas import ConfirmationCard
from citewell_core.database import now
from citewell_core.errors import Denied, NotFound
from citewell_core.projects.records import DEFAULT_PROJECT, Member
from citewell_core.sources.derived import restricted_among


def published_revisions(ctx: Context) -> list[AgentRevision]:
    """In every project of the caller's."""
    query = select(AgentRevision).filter_by(state=RevisionState.PUBLISHED).join(Agent)
    if not ctx.actor.is_superuser:
        joined = select(Member.project_id).filter_by(user_id=ctx.actor.id)
        query = query.where(Agent.project_id.in_(joined))
    return sorted(ctx.db.scalars(query), key=lambda revision: model_name(revision.agent))


def find_model(ctx: Context, model: str) -> tuple[str, AgentRevision]:
    """The address that a name such as `helper` or `helper.sales:draft` means, and its revision."""
    name, colon, which = model.partition(":")
    handle, _, project_id = name.partition(".")
    named = select(Agent.id).filter_by(
        handle=handle.lower(), project_id=project_id or DEFAULT_PROJECT
    )
    address = f"{ctx.db.scalar(named) or name}{colon}{which.lower()}"
    try:
        return address, revision_at(ctx, address)
    except (NotFound, Denied):
        raise NotFound(
            f"There is no published agent {model!r} that you may use. /v1/models lists them."
        ) from None


def waiting_cards(ctx: Context, conversation_id: str | None) -> list[ConfirmationCard]:
    waiting = select(Confirmation.card).filter_by(
        user_id=ctx.actor.id, state=ConfirmationState.PENDING, connection_id=None
    )
    unexpired = waiting.where(Confirmation.expires_at > now()).order_by(Confirmation.expires_at)
    cards = map(ConfirmationCard.model_validate, ctx.db.scalars(unexpired))
    return [card for card in cards if card.conversation_id == conversation_id]


def find_thread(ctx: Context, address: str, question: str, answer: str) -> str | None:
    """The caller's conversation that held this exchange. Clients trim whatever is older."""
    return ctx.db.scalar(
        select(AgentTurn.conversation_id)
        .filter_by(thread=thread_of(question, answer), user_id=ctx.actor.id)
        .join(Conversation)
        .where(Conversation.agent_id == address)
        .order_by(AgentTurn.created_at.desc())
        .limit(1)
    )


def carried_sources(ctx: Context, threads: Collection[str]) -> set[str]:
    """The sources that may have gone into the earlier answers that a client sends.

    An answer that matches no stored one may have been edited, cut short or deleted here, so it
    could hold any restricted source that an agent has read for this user.
    """
    if not threads:
        return set()
    own = select(AgentTurn.thread, AgentTurn.conversation_id).filter_by(user_id=ctx.actor.id)
    known = ctx.db.execute(own.where(AgentTurn.thread.in_(threads))).all()
    refs = sources_read_in(ctx.db, *{turn.conversation_id for turn in known})
    if set(threads) - {turn.thread for turn in known}:
        ever_read = select(UserSource.source_ref).filter_by(user_id=ctx.actor.id)
        refs |= restricted_among(ctx.db, ever_read)
    return refs


def thread_of(question: str, answer: str) -> str:
    return hashlib.sha256(to_json([question.split(), answer.split()])).hexdigest()
