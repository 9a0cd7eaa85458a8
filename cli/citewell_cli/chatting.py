"""Shows one turn of the assistant on the terminal."""

import json
import sys
from contextlib import aclosing

import typer

from citewell_assistant import events
from citewell_assistant.calls import Requester
from citewell_assistant.dispatcher import Dispatcher
from citewell_assistant.state import ChatState
from citewell_assistant.turn import stream_turn
from citewell_cli.terminal import plain
from citewell_core.context import Context
from citewell_core.conversations.schemas import Citation, ConfirmationCard
from citewell_core.errors import NotFound
from citewell_core.people.permissions import Permission


async def converse(ctx: Context, project_id: str, question: str) -> bool:
    """The answer goes to standard output, and all else to standard error."""
    location = events.Location(project_id=project_id)
    state = ChatState(
        Requester(user_id=ctx.actor.id, location=location, permission=Permission.CHAT)
    )
    streamed: dict[str, str] = {}
    answered = True
    turn = stream_turn(ctx.installation, state, events.UserMessage(text=question))
    async with aclosing(turn):
        async for event in turn:
            match event.type:
                case events.StreamText.type:
                    _show_text(events.StreamText.model_validate(event.payload), streamed)
                case events.ConfirmationRequest.type:
                    await _confirm(ctx, ConfirmationCard.model_validate(event.payload))
                case events.FunctionCall.type if event.payload["error"]:
                    _tell(f"{event.payload['name']}: {event.payload['error']}")
                case events.ResponseText.type:
                    _tell(event.payload["text"])
                case events.ChatError.type:
                    _tell(f"citewell: {event.payload['message']}")
                    answered = False
    return answered


def _show_text(part: events.StreamText, streamed: dict[str, str]) -> None:
    """Only a terminal gets the text as it is written. The final text has the better citations."""
    if not part.final:
        if sys.stdout.isatty():
            streamed[part.stream_id] = streamed.get(part.stream_id, "") + part.text
            typer.echo(plain(part.text), nl=False)
        return
    typer.echo(plain(part.beyond(streamed.get(part.stream_id, ""))))
    _show_list([f"[{each.number}] {_describe(each)}" for each in part.citations])
    _show_list([f"Not found in the sources: {each}" for each in part.unsupported_statements])
    _show_list([f"Nearest: {_describe(each)}" for each in part.nearest])


def _show_list(lines: list[str]) -> None:
    if lines:
        typer.echo(plain("\n".join(["", *lines])))


def _describe(citation: Citation) -> str:
    page = citation.page and f"page {citation.page}"
    return ", ".join(map(str, filter(None, (citation.name, page, citation.section, citation.url))))


async def _confirm(ctx: Context, card: ConfirmationCard) -> None:
    _tell(card.preview.summary)
    for change in card.preview.changes:
        before, after = (json.dumps(v, ensure_ascii=False) for v in (change.before, change.after))
        _tell(f"  {change.field}: {before} -> {after}")
    if card.warning:
        _tell(card.warning)
    try:
        # It blocks the loop, which has nothing to do but wait for this answer.
        approved = typer.confirm("Go ahead?", err=True)
    except typer.Abort:
        approved = False
    try:
        await Dispatcher(ctx.installation).answer(ctx.actor.id, card.id, approved)
    except NotFound as expired:
        _tell(str(expired))


def _tell(text: str) -> None:
    typer.echo(plain(text), err=True)
