"""The start of a turn: admits the message, stores it, and gathers what the model needs."""

from dataclasses import dataclass

from sqlalchemy.orm import Session

from citewell_assistant.attachments import AttachedFile, read_attachments
from citewell_assistant.calls import Requester, ToolContext
from citewell_assistant.dispatcher import permitted_tools
from citewell_assistant.events import Emit, LoadingStart, ResponseText, UserMessage
from citewell_assistant.extensions import Persona
from citewell_assistant.fitting import capacity, cut_to_size, size
from citewell_assistant.intent import Intent, intent_of
from citewell_assistant.memory import Memory, forget
from citewell_assistant.registry import registry
from citewell_assistant.settings import AssistantSettings
from citewell_assistant.state import ChatState
from citewell_assistant.threads import in_transaction
from citewell_assistant.transcript import Entry
from citewell_core import rate_limits
from citewell_core.context import Context
from citewell_core.conversations import history
from citewell_core.conversations.attachments import keep_attachment
from citewell_core.conversations.records import Conversation, Speaker
from citewell_core.errors import Invalid, NotFound, TooLarge
from citewell_core.installation import Installation
from citewell_core.people.actor import Actor, load_actor
from citewell_core.people.permissions import Permission
from citewell_core.providers.connection import ChatProvider, chat_provider, find_chat_provider
from citewell_knowledge.analysis import words

RESET = "RESET"
_ATTACHMENT_SHARE = 0.3
_QUESTION_SHARE = 0.6


@dataclass(frozen=True, slots=True)
class Opening:
    started: LoadingStart
    requester: Requester
    agent_id: str | None
    persona: Persona | None
    provider: ChatProvider | None
    """None if there is none and the assistant can answer with quotations."""
    onboarding: bool
    intent: Intent
    memory: Memory
    question: Entry
    notices: list[str]


async def open_turn(
    installation: Installation,
    state: ChatState,
    message: UserMessage,
    emit: Emit,
    supplied: list[Entry] | None,
) -> Opening | None:
    """None if the message was `RESET`. `supplied` is a client's own history."""
    if not message.text.strip() and not message.attachments:
        raise Invalid("The message is empty.")
    user_id = state.requester.user_id
    files: list[AttachedFile] = []

    def admit(db: Session) -> Actor | None:
        actor = state.check_credential()
        if state.rate_limited:
            limit = installation.settings_of(AssistantSettings).chat_rate_per_minute
            rate_limits.take_in(db, f"chat:{user_id}", limit, 60, "messages")
        return actor

    def store(db: Session) -> Opening | None:
        actor = None if files else admit(db)
        ctx = Context(installation, db, actor or load_actor(db, user_id))
        return _store(ctx, state, message, files, supplied)

    if message.attachments:  # Admitted first, since parsing is costly.
        await in_transaction(installation, admit)
        files = await read_attachments(installation, message.attachments)
    opening = await in_transaction(installation, store)
    if opening is None:
        emit(ResponseText(text="The assistant has forgotten this conversation.").event())
        return None
    state.requester.conversation_id = opening.started.conversation_id
    emit(opening.started.event())
    for notice in opening.notices:
        emit(ResponseText(text=notice).event())
    return opening


def _store(
    ctx: Context,
    state: ChatState,
    message: UserMessage,
    files: list[AttachedFile],
    supplied: list[Entry] | None,
) -> Opening | None:
    ctx.actor.require(Permission.CHAT)
    conversation = _chosen_conversation(ctx, state, message)
    # Elsewhere it is an ordinary question: a chat client keeps its own history.
    if message.text.strip() == RESET and ctx.actor.is_staff and state.requester.channel == "chat":
        if conversation:
            forget(ctx.db, conversation.id)
        return None
    agent_id = conversation.agent_id if conversation else message.agent_id
    persona = _persona(ToolContext.of(ctx, state.requester), agent_id) if agent_id else None
    onboarding = conversation is None and history.latest_conversation_id(ctx) is None
    names, is_new = [file.name for file in files], conversation is None
    conversation = conversation or history.start_conversation(
        ctx, message.text.strip() or names[0], agent_id
    )
    if supplied is None and not is_new:
        memory = Memory.load(ctx.db, conversation.id)
    else:
        memory = Memory.supplied(conversation.id, supplied or [])
    intent = _intent(ctx, message.text, memory, persona)
    provider = None if persona else find_chat_provider(ctx.installation, ctx.db)
    if provider is None and (persona or files or intent.is_command):
        provider = chat_provider(ctx.installation, ctx.db, persona.provider_id if persona else None)
    if provider and size(message.text) > capacity(provider) * _QUESTION_SHARE:
        raise TooLarge("This message is too long for the model. Add the text as a source instead.")
    requester = (persona or state).requester.model_copy(update={"conversation_id": conversation.id})
    for file in files:
        keep_attachment(ctx, conversation, file.name, file.content)
    stored = history.add_message(
        ctx, conversation.id, Speaker.USER, message.text, attachments=names
    )
    changes = [] if persona else state.take_changes()
    question, notices = _question(
        message.text, changes, files, capacity(provider) if provider else 0
    )
    return Opening(
        started=LoadingStart(
            conversation_id=conversation.id, title=conversation.title, message=stored
        ),
        requester=requester,
        agent_id=agent_id,
        persona=persona,
        provider=provider,
        onboarding=onboarding,
        intent=intent,
        memory=memory,
        question=question,
        notices=notices,
    )


def _chosen_conversation(
    ctx: Context, state: ChatState, message: UserMessage
) -> Conversation | None:
    if message.conversation_id:
        return history.require_conversation(ctx, message.conversation_id)
    if message.new_conversation or not state.requester.conversation_id:
        return None
    try:
        conversation = history.require_conversation(ctx, state.requester.conversation_id)
    except NotFound:  # The open one was deleted meanwhile.
        return None
    return conversation if message.agent_id in (None, conversation.agent_id) else None


def _intent(ctx: Context, text: str, memory: Memory, persona: Persona | None) -> Intent:
    intent = intent_of(text, memory.questions)
    if persona is None or intent is Intent.GREETING:
        return intent
    # An agent can be told to do only what its own tools do. All else is asked of its documents.
    tools = permitted_tools(ToolContext.of(ctx, persona.requester))
    things = [word for tool in tools if tool.write for word in words(tool.name)]
    return intent_of(text, memory.questions, things) if things else Intent.QUESTION


def _persona(ctx: ToolContext, agent_id: str) -> Persona:
    if sources := registry().persona_sources:
        return sources[-1].persona(ctx, agent_id)  # A plug-in's replaces the built-in one.
    raise NotFound(f"There is no agent {agent_id!r}.")


def _question(
    text: str, changes: list[str], files: list[AttachedFile], limit: int
) -> tuple[Entry, list[str]]:
    parts, notices = [text], []
    if changes:
        parts.insert(0, f"[Since their last message, the user did by hand: {'; '.join(changes)}]")
    for file in files:
        shown = cut_to_size(file.text, int(limit * _ATTACHMENT_SHARE / len(files)))
        parts.append(f"<attachment name={file.name!r}>\n{shown}\n</attachment>")
        if shown != file.text:
            notices.append(
                f"Only the start of {file.name} fits the model. To search all of it, ask to add "
                "it as a source."
            )
    return Entry(role="user", text="\n\n".join(parts), untrusted=bool(files)), notices
