"""Building and running test suites, and trying an agent out."""

from typing import Annotated, Any

import anyio
from pydantic import Field

from citewell_assistant.calls import Change, SlowContext, ToolContext
from citewell_assistant.events import Location
from citewell_assistant.sections import Place, Section, edits_of
from citewell_assistant.tool import REHEARSE, Write, given, only, tool
from citewell_assistant.tools.knowledge import may_edit
from citewell_core.agents.reading import get_revision
from citewell_core.context import Context
from citewell_core.conversations.attachments import find_attachment
from citewell_core.conversations.history import require_conversation
from citewell_core.errors import Conflict, NotFound, Unavailable
from citewell_core.schema import Paging
from citewell_core.suites import cases, drafting, importing, reports, runs, saving, suites
from citewell_core.suites.records import RunState
from citewell_core.suites.schemas import (
    CaseContent,
    CaseDrafting,
    CaseEdit,
    NewCase,
    NewCases,
    NewSuite,
    RunRequest,
    RunSummary,
    SuiteChanges,
    SuiteView,
)

SuiteId = Annotated[str, Field(description="From suite_list, or the open suite's id.")]

_LONG = 12_000
_LISTED_AT_ONCE = 25
_FAILURES_SHOWN = 10
_WAIT_SECONDS = 90
_POLL_SECONDS = 0.3
_SHOWN = ("question", "source_name", "page", "must_say")


def _brief(suite: SuiteView) -> dict[str, Any]:
    return only(suite, "id", "name", "agent_id", "agent_name", "case_count")


def _open_suite(ctx: Context, location: Location) -> object:
    return _brief(suites.get_suite(ctx, location.project, location.ref)) if location.ref else None


SUITES = Section(
    name="test suites",
    prompt="A test suite holds questions, each with the source or page that should be found, what "
    "the answer must say, or both. A run gives the hit rate (the share of questions whose source "
    "was found) and MRR (1 if it always came first); with an agent, a model also judges the "
    "answers. After suite_run, call suite_results, and tell the user what failed or got worse. "
    "Drafted questions are not stored until you add them, each with its sourceRef.",
    places={
        "test.suite.list": Place("test suites", "/test-suites"),
        "test.suite.detail": Place("one test suite", "/test-suites/{ref}"),
    },
    domains=("suite", "agent", "workflow", "knowledge"),
    changes=(*edits_of("test.suite"), "test.suite.started"),
    snapshot=_open_suite,
)


def _show(ctx: ToolContext, suite_id: str) -> SuiteView:
    ctx.show("test.suite.detail", ref=suite_id)
    return suites.get_suite(ctx, ctx.project_id, suite_id)


@tool("suite", bulky=True, available=may_edit)
def suite_list(ctx: ToolContext) -> object:
    """List the project's test suites."""
    return [*map(_brief, suites.list_suites(ctx, ctx.project_id))]


@tool("suite", bulky=True, untrusted=True, available=may_edit, max_characters=_LONG)
def suite_questions(ctx: ToolContext, suite_id: SuiteId, offset: int = 0) -> object:
    """List a suite's questions."""
    paging = Paging(offset=offset, limit=_LISTED_AT_ONCE)
    return cases.list_cases(ctx, ctx.project_id, suite_id, paging)


@tool("suite", write=Write("Create a test suite", REHEARSE), available=may_edit)
def suite_create(ctx: ToolContext, name: str, agent_id: str | None = None) -> Change:
    """Create an empty suite for an agent, or with no agent for the project's search alone."""
    suite = suites.create_suite(ctx, ctx.project_id, NewSuite(name=name, agent_id=agent_id))
    return Change(suite.name, None, only(_show(ctx, suite.id), "id", "name", "agent_name"))


@tool("suite", write=Write("Edit a test suite", REHEARSE), available=may_edit)
def suite_edit(
    ctx: ToolContext, suite_id: SuiteId, name: str | None = None, agent_id: str | None = None
) -> Change:
    """Rename a suite, or choose the agent that it tests."""
    before = _show(ctx, suite_id)
    changes = SuiteChanges(base_version=before.version, **given(name=name, agent_id=agent_id))
    after = suites.update_suite(ctx, ctx.project_id, suite_id, changes)
    return Change(before.name, _brief(before), _brief(after))


@tool("suite", write=Write("Delete a test suite", REHEARSE, dangerous=True), available=may_edit)
def suite_delete(ctx: ToolContext, suite_id: SuiteId) -> Change:
    """Delete a suite with its questions and runs."""
    suite = suites.get_suite(ctx, ctx.project_id, suite_id)
    suites.delete_suite(ctx, ctx.project_id, suite_id)
    ctx.show("test.suite.list")
    return Change(suite.name, _brief(suite), None)


@tool("suite", bulky=True, untrusted=True, available=may_edit, max_characters=_LONG)
def suite_draft_questions(
    ctx: ToolContext, suite_id: SuiteId, count: int = 5, refs: list[str] | None = None
) -> object:
    """Draft questions from the knowledge, or from these sources. It stores nothing."""
    request = CaseDrafting(count=count, refs=refs or [])
    return drafting.draft_cases(ctx, ctx.project_id, suite_id, request)


def _add(ctx: ToolContext, suite_id: str, new: NewCases, ignored: list[str]) -> Change:
    added = cases.add_cases(ctx, ctx.project_id, suite_id, new)
    suite = _show(ctx, suite_id)
    fresh = Paging(offset=suite.case_count - added.added, limit=_LISTED_AT_ONCE)
    shown = cases.list_cases(ctx, ctx.project_id, suite_id, fresh).items
    after: dict[str, object] = {"added": added.added, "duplicates": added.duplicates or None}
    after |= {f"question {at}": cases.describe_case(case) for at, case in enumerate(shown, 1)}
    return Change(suite.name, None, after | {"ignoredLines": ignored})


@tool("suite", write=Write("Add test questions", REHEARSE), available=may_edit)
def suite_add_questions(ctx: ToolContext, suite_id: SuiteId, questions: list[NewCase]) -> Change:
    """Add questions. Each needs a sourceRef, a mustSay, or both."""
    return _add(ctx, suite_id, NewCases(cases=questions), [])


@tool("suite", write=Write("Import test questions", REHEARSE), available=may_edit, untrusted=True)
def suite_import(ctx: ToolContext, suite_id: SuiteId, attachment: str) -> Change:
    """Add the questions of a CSV or xlsx file attached to this conversation, by its name."""
    file = find_attachment(ctx, ctx.requester.conversation_id, attachment)
    return _add(ctx, suite_id, *importing.read_cases(ctx, ctx.project_id, file.name, file.content))


@tool("suite", write=Write("Save a question as a test", REHEARSE), available=may_edit)
def suite_save_message(
    ctx: ToolContext, suite_id: SuiteId, message_id: str, must_say: str = ""
) -> Change:
    """Add the question of a real conversation's message, expecting what its answer cited."""
    suggested = saving.suggest_case(ctx, ctx.project_id, message_id)
    case = NewCase.model_validate(dict(suggested) | {"must_say": must_say})
    return _add(ctx, suite_id, NewCases(cases=[case], from_message=message_id), [])


@tool("suite", write=Write("Edit a test question", REHEARSE), available=may_edit)
def suite_edit_question(
    ctx: ToolContext, suite_id: SuiteId, question_id: str, version: int, content: CaseContent
) -> Change:
    """Replace a question's whole content. Give the version that you last read."""
    before = cases.get_case(ctx, ctx.project_id, suite_id, question_id)
    if version != before.version:  # The service's refusal quotes the question, and would be logged.
        raise Conflict("Someone has changed this question. See how with suite_questions.")
    edit = CaseEdit(base_version=version, **dict(content))
    after = cases.update_case(ctx, ctx.project_id, suite_id, question_id, edit)
    return Change(_show(ctx, suite_id).name, only(before, *_SHOWN), only(after, *_SHOWN))


@tool("suite", write=Write("Delete a test question", REHEARSE, dangerous=True), available=may_edit)
def suite_delete_question(ctx: ToolContext, suite_id: SuiteId, question_id: str) -> Change:
    """Delete one question of a suite."""
    before = cases.get_case(ctx, ctx.project_id, suite_id, question_id)
    cases.delete_case(ctx, ctx.project_id, suite_id, question_id)
    return Change(_show(ctx, suite_id).name, only(before, *_SHOWN), None)


@tool("suite", write=Write("Run a test suite", REHEARSE), available=may_edit)
def suite_run(
    ctx: ToolContext, suite_id: SuiteId, revision: int | None = None, judge: bool = True
) -> Change:
    """Start a run, of the agent's newest revision or the one given."""
    run = runs.start_run(ctx, ctx.project_id, suite_id, RunRequest(revision=revision, judge=judge))
    suite = _show(ctx, suite_id)
    about = {"agent": suite.agent_name, "revision": run.revision, "questions": run.total}
    return Change(suite.name, None, about)


@tool("suite", bulky=True, untrusted=True, available=may_edit, max_characters=_LONG)
async def suite_results(ctx: SlowContext, suite_id: SuiteId) -> object:
    """Wait for a suite's latest run, and give its scores and what failed or got worse."""

    def latest(ctx: ToolContext) -> RunSummary:
        run = suites.get_suite(ctx, ctx.project_id, suite_id).latest_run
        if run is None:
            raise NotFound("This suite has not been run yet.")
        return run

    with anyio.move_on_after(_WAIT_SECONDS):
        while (await ctx.run(latest)).state in (RunState.QUEUED, RunState.RUNNING):
            await anyio.sleep(_POLL_SECONDS)
    report = await ctx.run(
        lambda ctx: reports.report_run(ctx, ctx.project_id, suite_id, latest(ctx).id)
    )
    failures = [each for each in report.results if each.worse or reports.has_failed(each)]
    outcome = ("rank", "previous_rank", "verdict", "reason", "worse")
    return {
        **only(report, "state", "message", "revision", "done", "total", "scores", "previous"),
        "failedOrWorse": len(failures),
        "examples": [only(each, *_SHOWN, *outcome) for each in failures[:_FAILURES_SHOWN]],
    }


def _may_converse(ctx: ToolContext) -> bool:
    """Not where writes are barred or confirmed by link: it stores a conversation unasked."""
    door = ctx.requester
    return ctx.actor.is_staff and not (door.read_only or door.confirm_by_link) and may_edit(ctx)


@tool("agent", untrusted=True, available=_may_converse, max_characters=_LONG)
async def agent_converse(
    ctx: SlowContext,
    agent_id: str,
    message: str,
    revision: int | None = None,
    conversation_id: Annotated[str | None, Field(description="To continue one.")] = None,
) -> object:
    """Try an agent out: send a message to its newest revision, or the one given."""
    from citewell_assistant.agents import ask_agent  # The loop loads the tools.

    def choose(ctx: ToolContext) -> int:
        number = get_revision(ctx, ctx.project_id, agent_id, revision).number
        earlier = conversation_id and require_conversation(ctx, conversation_id)
        if earlier and earlier.agent_id != f"{agent_id}:{number}":
            raise Conflict(f"That conversation was not with revision {number}. Start a new one.")
        return number

    number = await ctx.run(choose)
    user_id = ctx.requester.user_id
    answer = await ask_agent(
        ctx.installation,
        user_id,
        agent_id,
        number,
        message,
        ctx.requester.seen_refs,
        conversation_id,
    )
    if answer.error:
        raise Unavailable(f"The agent failed. {answer.error.message}")
    return {
        "revision": number,
        "conversationId": answer.conversation_id,
        "answer": answer.text,
        "cited": [only(each, "name", "knowledge_ref", "page") for each in answer.citations],
    }
