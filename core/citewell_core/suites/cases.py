"""The questions of a suite."""

from sqlalchemy import func, select, update

from citewell_core.agents.references import readable_names
from citewell_core.context import Context
from citewell_core.errors import Conflict, NotFound, TooLarge
from citewell_core.schema import Page, Paging, paginate
from citewell_core.sources.access import require_source
from citewell_core.suites.access import require_suite, visible_cases
from citewell_core.suites.records import Case, CaseOrigin, Suite
from citewell_core.suites.saving import origins_of_message
from citewell_core.suites.schemas import (
    MAX_CASES,
    AddedCases,
    CaseContent,
    CaseEdit,
    CaseView,
    NewCases,
)


def list_cases(ctx: Context, project_id: str, suite_id: str, paging: Paging) -> Page[CaseView]:
    suite = require_suite(ctx, project_id, suite_id)
    page = paginate(ctx.db, visible_cases(ctx, suite), paging, lambda case: case)
    return Page(items=_views(ctx, suite, page.items), total=page.total)


def get_case(ctx: Context, project_id: str, suite_id: str, case_id: str) -> CaseView:
    suite = require_suite(ctx, project_id, suite_id)
    return _view(ctx, suite, _require_case(ctx, suite, case_id))


def add_cases(ctx: Context, project_id: str, suite_id: str, new: NewCases) -> AddedCases:
    """All or none. A question that the suite has already is left out."""
    suite = require_suite(ctx, project_id, suite_id)
    for ref in {case.source_ref for case in new.cases if case.source_ref}:
        require_source(ctx, project_id, ref)
    shared = origins_of_message(ctx, project_id, new.from_message) if new.from_message else set()
    known = {_identity(case) for case in ctx.db.scalars(visible_cases(ctx, suite))}
    fresh = {key: case for case in new.cases if (key := _identity(case)) not in known}
    count, last = ctx.db.execute(
        select(func.count(), func.max(Case.number)).where(Case.suite_id == suite.id)
    ).one()
    if count + len(fresh) > MAX_CASES:
        raise TooLarge(f"A suite can hold {MAX_CASES:,} questions. Start another one.")
    for number, case in enumerate(fresh.values(), (last or 0) + 1):
        origins = [CaseOrigin(source_ref=ref) for ref in {case.source_ref, *shared} if ref]
        ctx.db.add(Case(suite_id=suite.id, number=number, origins=origins, **dict(case)))
    ctx.db.flush()
    return AddedCases(added=len(fresh), duplicates=len(new.cases) - len(fresh))


def update_case(
    ctx: Context, project_id: str, suite_id: str, case_id: str, edit: CaseEdit
) -> CaseView:
    """Its earlier sources go on guarding it, since its words may still be theirs."""
    suite = require_suite(ctx, project_id, suite_id)
    case = _require_case(ctx, suite, case_id)
    content = {name: getattr(edit, name) for name in CaseContent.model_fields}
    if edit.source_ref and edit.source_ref != case.source_ref:
        require_source(ctx, project_id, edit.source_ref)
    if all(getattr(case, name) == value for name, value in content.items()):
        return _view(ctx, suite, case)
    unchanged = update(Case).filter_by(id=case.id, version=edit.base_version)
    saved = ctx.db.scalar(
        unchanged.values(version=edit.base_version + 1, **content).returning(Case.id)
    )
    ctx.db.refresh(case)
    view = _view(ctx, suite, case)
    if not saved:
        raise Conflict(
            "Your edit was not saved, because someone has changed this question since. It is now "
            f"{describe_case(view)}."
        )
    if edit.source_ref and edit.source_ref not in {each.source_ref for each in case.origins}:
        case.origins.append(CaseOrigin(source_ref=edit.source_ref))
    ctx.db.flush()
    return view


def delete_case(ctx: Context, project_id: str, suite_id: str, case_id: str) -> None:
    ctx.db.delete(_require_case(ctx, require_suite(ctx, project_id, suite_id), case_id))
    ctx.db.flush()


def describe_case(case: CaseView) -> str:
    expected = {"source": case.source_name, "page": case.page, "must say": case.must_say}
    parts = ", ".join(f"{what}: {value}" for what, value in expected.items() if value)
    return f"“{case.question}” ({parts})"


def _identity(case: Case | CaseContent) -> tuple[object, ...]:
    return case.question.casefold(), case.source_ref, case.page, case.must_say.casefold()


def _require_case(ctx: Context, suite: Suite, case_id: str) -> Case:
    case = ctx.db.scalar(visible_cases(ctx, suite).where(Case.id == case_id))
    if case is None:
        raise NotFound(f"This suite has no question {case_id!r}.")
    return case


def _view(ctx: Context, suite: Suite, case: Case) -> CaseView:
    return _views(ctx, suite, [case])[0]


def _views(ctx: Context, suite: Suite, cases: list[Case]) -> list[CaseView]:
    names = readable_names(ctx, suite.project_id, {c.source_ref for c in cases if c.source_ref})
    return [
        CaseView(
            **dict(CaseContent.model_validate(case)),
            id=case.id,
            version=case.version,
            source_name=names.get(case.source_ref or ""),
        )
        for case in cases
    ]
