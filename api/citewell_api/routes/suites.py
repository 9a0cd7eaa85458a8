"""Test suites, their questions and their runs."""

from typing import Annotated

from fastapi import APIRouter, Path, Query, UploadFile

from citewell_api.dependencies import PROJECT, Caller, ProjectId
from citewell_api.middleware.named_limit import FORM_BYTES
from citewell_core.agents.schemas import Number
from citewell_core.schema import Page, Paging
from citewell_core.suites import cases, drafting, importing, reports, runs, saving, suites
from citewell_core.suites.schemas import (
    AddedCases,
    CaseDrafting,
    CaseEdit,
    CaseView,
    NewCases,
    NewSuite,
    RunReport,
    RunRequest,
    RunSummary,
    ShownCase,
    SuiteChanges,
    SuiteView,
)

router = APIRouter(prefix=f"{PROJECT}/test-suites", tags=["Test suites"])

SuiteId = Annotated[str, Path(alias="suiteId")]
CaseId = Annotated[str, Path(alias="caseId")]
RunId = Annotated[str, Path(alias="runId")]
Paged = Annotated[Paging, Query()]


@router.get("")
def list_suites(ctx: Caller, project_id: ProjectId) -> list[SuiteView]:
    return suites.list_suites(ctx, project_id)


@router.post("", status_code=201)
def create_suite(ctx: Caller, project_id: ProjectId, new: NewSuite) -> SuiteView:
    return suites.create_suite(ctx, project_id, new)


@router.get("/latest-run")
def get_latest_test_run(
    ctx: Caller, project_id: ProjectId, agent: str, revision: Number | None = None
) -> RunSummary | None:
    """Of that revision of the agent, or else of any."""
    return reports.latest_run_summary(ctx, project_id, agent, revision)


@router.get("/suggestion")
def suggest_test_question(ctx: Caller, project_id: ProjectId, message: str) -> ShownCase:
    """The question of a message's turn, expecting what its answer cited. Nothing is stored."""
    return saving.suggest_case(ctx, project_id, message)


@router.get("/{suiteId}")
def get_suite(ctx: Caller, project_id: ProjectId, suite_id: SuiteId) -> SuiteView:
    return suites.get_suite(ctx, project_id, suite_id)


@router.put("/{suiteId}")
def update_suite(
    ctx: Caller, project_id: ProjectId, suite_id: SuiteId, changes: SuiteChanges
) -> SuiteView:
    return suites.update_suite(ctx, project_id, suite_id, changes)


@router.delete("/{suiteId}", status_code=204)
def delete_suite(ctx: Caller, project_id: ProjectId, suite_id: SuiteId) -> None:
    suites.delete_suite(ctx, project_id, suite_id)


@router.get("/{suiteId}/questions")
def list_test_questions(
    ctx: Caller, project_id: ProjectId, suite_id: SuiteId, paging: Paged
) -> Page[CaseView]:
    return cases.list_cases(ctx, project_id, suite_id, paging)


@router.post("/{suiteId}/questions")
def add_test_questions(
    ctx: Caller, project_id: ProjectId, suite_id: SuiteId, new: NewCases
) -> AddedCases:
    return cases.add_cases(ctx, project_id, suite_id, new)


@router.post("/{suiteId}/import", max_body_size=importing.MAX_FILE_BYTES + FORM_BYTES)
def import_test_questions(
    ctx: Caller, project_id: ProjectId, suite_id: SuiteId, file: UploadFile
) -> AddedCases:
    """From a CSV file or a workbook: all rows or none."""
    return importing.import_cases(ctx, project_id, suite_id, file.filename or "", file.file.read())


@router.post("/{suiteId}/draft")
def draft_test_questions(
    ctx: Caller, project_id: ProjectId, suite_id: SuiteId, request: CaseDrafting
) -> list[ShownCase]:
    """A model writes questions from the knowledge. Nothing is stored."""
    return drafting.draft_cases(ctx, project_id, suite_id, request)


@router.put("/{suiteId}/questions/{caseId}")
def update_test_question(
    ctx: Caller, project_id: ProjectId, suite_id: SuiteId, case_id: CaseId, edit: CaseEdit
) -> CaseView:
    return cases.update_case(ctx, project_id, suite_id, case_id, edit)


@router.delete("/{suiteId}/questions/{caseId}", status_code=204)
def delete_test_question(
    ctx: Caller, project_id: ProjectId, suite_id: SuiteId, case_id: CaseId
) -> None:
    cases.delete_case(ctx, project_id, suite_id, case_id)


@router.get("/{suiteId}/runs")
def list_test_runs(
    ctx: Caller, project_id: ProjectId, suite_id: SuiteId, paging: Paged
) -> Page[RunSummary]:
    return reports.list_runs(ctx, project_id, suite_id, paging)


@router.post("/{suiteId}/runs", status_code=202)
def start_test_run(
    ctx: Caller, project_id: ProjectId, suite_id: SuiteId, request: RunRequest
) -> RunSummary:
    return runs.start_run(ctx, project_id, suite_id, request)


@router.get("/{suiteId}/runs/{runId}")
def get_test_run(ctx: Caller, project_id: ProjectId, suite_id: SuiteId, run_id: RunId) -> RunReport:
    return reports.report_run(ctx, project_id, suite_id, run_id)


@router.post("/{suiteId}/runs/{runId}/stop")
def stop_test_run(
    ctx: Caller, project_id: ProjectId, suite_id: SuiteId, run_id: RunId
) -> RunSummary:
    return runs.stop_run(ctx, project_id, suite_id, run_id)
