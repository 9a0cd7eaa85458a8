"""Takes the names and words of erased sources out of other features' records.

Conversations keep what they quoted, and test suites keep their questions.
"""

from collections.abc import Sequence

from sqlalchemy import or_, select, update
from sqlalchemy.orm import Session

from citewell_core.conversations.confirmations import settle
from citewell_core.conversations.records import (
    CallOutcome,
    Confirmation,
    ConfirmationState,
    ToolInvocation,
)
from citewell_core.ingestion.records import Revision
from citewell_core.sources.records import Source
from citewell_core.suites.records import CaseResult, ResultOrigin, Suite, SuiteRun
from citewell_core.sync.erased import forget_paths

ERASED = "The source was deleted for good."
_ROWS_AT_ONCE = 500


def remove_traces(db: Session, refs: Sequence[str]) -> None:
    """Call it while the sources still have their rows."""
    _remove_from_test_runs(db, refs)
    _remove_from_tool_calls(db, refs)
    forget_paths(db)


def _remove_from_test_runs(db: Session, refs: Sequence[str]) -> None:
    """Ranks and verdicts stay, so that scores do."""
    projects = select(Source.project_id).where(Source.ref.in_(refs))
    runs = select(SuiteRun.id).join(Suite).where(Suite.project_id.in_(projects))
    found = select(CaseResult.id, CaseResult.hits).where(CaseResult.run_id.in_(runs))
    erased = set(refs)
    affected = [
        (result_id, hits)
        for result_id, hits in db.execute(found.execution_options(yield_per=_ROWS_AT_ONCE))
        if any(hit["knowledgeRef"] in erased for hit in hits)
    ]
    for result_id, hits in affected:
        kept = [
            {"knowledgeRef": hit["knowledgeRef"]} if hit["knowledgeRef"] in erased else hit
            for hit in hits
        ]
        db.execute(update(CaseResult).filter_by(id=result_id).values(hits=kept))
    drew_on = select(ResultOrigin.result_id).where(ResultOrigin.source_ref.in_(refs))
    answered = update(CaseResult).where(CaseResult.id.in_(drew_on), CaseResult.answer.is_not(None))
    db.execute(
        answered.values(
            answer=None, unsupported=[], reason=f"The answer is no longer kept. {ERASED}"
        )
    )


def _remove_from_tool_calls(db: Session, refs: Sequence[str]) -> None:
    """The log still says who called what, when, and how it ended."""
    given = ToolInvocation.arguments
    of_sources = Revision.source_ref.in_(refs)
    filenames = select(Revision.filename).where(of_sources)
    about_sources = or_(
        given["ref"].as_string().in_(refs),
        # The calls that added them came before they had a ref.
        given["attachment"].as_string().in_(filenames),
        given["filename"].as_string().in_(filenames),
        given["url"].as_string().in_(select(Revision.url).where(of_sources)),
    )
    calls = select(ToolInvocation).where(ToolInvocation.tool.contains("knowledge"), about_sources)
    for call in db.scalars(calls).all():
        target = {"ref": call.arguments["ref"]} if "ref" in call.arguments else {}
        call.arguments, call.error = {**target, "withheld": ERASED}, call.error and ERASED
        for confirmation in db.scalars(select(Confirmation).filter_by(invocation_id=call.id)):
            if confirmation.result:
                confirmation.result = {**confirmation.result, "text": ERASED, "card": None}
            elif confirmation.state is ConfirmationState.PENDING and target:
                call.status = CallOutcome.CANCELED
                settle(db, confirmation.id, {"outcome": call.status, "text": ERASED})
