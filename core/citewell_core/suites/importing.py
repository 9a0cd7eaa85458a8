"""Reads questions from a spreadsheet. The knowledge parsers find its tables."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import PurePath

from pydantic import ValidationError
from sqlalchemy import select

from citewell_core.context import Context
from citewell_core.errors import Invalid, TooLarge
from citewell_core.parsing import parse_content
from citewell_core.refusals import describe_problems
from citewell_core.sources.access import LISTED, readable
from citewell_core.sources.records import Source
from citewell_core.suites.access import require_suite
from citewell_core.suites.cases import add_cases
from citewell_core.suites.schemas import MAX_CASES, AddedCases, NewCase, NewCases
from citewell_knowledge.document import BlockKind, Document, Row
from citewell_knowledge.parsers import extension_of
from citewell_knowledge.parsers.options import MEGABYTE, Limits

MAX_FILE_BYTES = 10 * MEGABYTE
_LIMITS = Limits(file_bytes=MAX_FILE_BYTES, unpacked_bytes=100 * MEGABYTE, cells=500_000)
_EXTENSIONS = (".csv", ".tsv", ".xlsx", ".xlsm", ".xls", ".ods")
_PROBLEMS_SHOWN = 5

_HEADINGS = {
    "question": "(test)?(question|query|prompt)(text|s)?",
    "source_ref": "(expected)?(source|document|doc|file)(name|ref|s)?|ref|url",
    "page": "(expected|source)?page(number|no|s)?",
    "must_say": "(the)?(answer)?(must|should)(say|contain|include|mention)|groundtruth|expected"
    "|(expected|reference|correct)?answers?",
}
_PAGE = re.compile(r"(?:p|pg|page)?\.? ?(\d{1,3}(?:[ ,]?\d{3})?)(?:[.,]0{1,2})?", re.IGNORECASE)
_QUOTE_IT = "Put quotation marks around text that holds the separator."
_NOTHING = ("", "-", "–", "—", "n/a")


def import_cases(
    ctx: Context, project_id: str, suite_id: str, filename: str, content: bytes
) -> AddedCases:
    """All rows or none. It waits for the parser, so call it before any write."""
    require_suite(ctx, project_id, suite_id)
    cases, ignored = read_cases(ctx, project_id, filename, content)
    added = add_cases(ctx, project_id, suite_id, cases)
    return added.model_copy(update={"ignored": ignored})


def read_cases(
    ctx: Context, project_id: str, filename: str, content: bytes
) -> tuple[NewCases, list[str]]:
    """The questions, and what else was under their header or could not be read."""
    document = _parse(ctx, filename, content)
    ignored = list(document.warnings)
    rows = list(_question_rows(document, ignored))
    if not rows:
        raise Invalid(
            "No questions were found. The file needs a header row with Question, and with Source "
            "or Must say, and under it a row for each question, with no more cells than the "
            f"header. {_QUOTE_IT}"
        )
    if len(rows) > MAX_CASES:
        raise TooLarge(f"The file has {len(rows):,} questions; a suite can hold {MAX_CASES:,}.")
    sources, cases, problems = _SourceNames(ctx, project_id), [], []
    for place, cells in rows:
        try:
            cases.append(_case(cells, sources))
        except Invalid as problem:
            problems.append(f"{place}: {problem}")
    if problems:
        more = len(problems) - _PROBLEMS_SHOWN
        rest = f" There are {more} more rows with problems." if more > 0 else ""
        raise Invalid(f"Nothing was imported. {' '.join(problems[:_PROBLEMS_SHOWN])}{rest}")
    return NewCases(cases=cases), ignored


def _parse(ctx: Context, filename: str, content: bytes) -> Document:
    if extension_of(filename) not in _EXTENSIONS:
        raise Invalid(f"Questions can be imported from {', '.join(_EXTENSIONS)} files.")
    options = replace(ctx.installation.settings.parse_options, limits=_LIMITS)
    return parse_content(ctx.installation, content, filename, options)


def _question_rows(document: Document, ignored: list[str]) -> Iterator[tuple[str, dict[str, str]]]:
    """Each row under a header, with its place. A sheet without that header is left out."""
    header, sheet = None, None
    for block in document.blocks:
        if block.sheet != sheet:
            header, sheet = None, block.sheet
        if block.table is None:
            if header and block.kind is not BlockKind.HEADING:
                ignored.append(block.text)
            continue
        rows = (*block.table.header, *block.table.rows)
        width = max(len(row.cells) for row in rows)
        if header and width < len(header.cells) and not any(map(_columns, rows[:1])):
            # A table comes without its empty columns, so its cells may have moved.
            raise Invalid(f"{_place(sheet, rows[0])} starts a new table. Give it a header row.")
        for row in rows:
            if _columns(headings := _without_padding(row)):
                header = headings
            elif header:
                extra = list(filter(None, row.cells[len(header.cells) :]))
                if sheet:  # No separator can have split a workbook's cell, so these are notes.
                    ignored += extra
                cells = dict(enumerate(row.cells))
                values = {name: cells.get(at, "") for name, at in _columns(header).items()}
                if extra and not sheet:
                    values["extra"] = extra[0]
                if any(values.values()):
                    yield _place(sheet, row), values


def _without_padding(row: Row) -> Row:
    """Above wider rows, the parser pads a header with empty cells, or repeats its last."""
    cells = list(row.cells)
    while len(cells) > 1 and cells[-1] in ("", cells[-2]):
        cells.pop()
    return replace(row, cells=tuple(cells))


def _columns(row: Row) -> dict[str, int]:
    """Where each field is, if this row is a header."""
    found = defaultdict(list)
    for at, cell in enumerate(row.cells):
        letters = re.sub(r"\(.*?\)|[\W_]", "", cell[:80].lower())
        for name, pattern in _HEADINGS.items():
            if re.fullmatch(pattern, letters):
                found[name].append(at)
    if "question" not in found or len(found) < 2:
        return {}
    for columns in found.values():
        if len(columns) > 1:
            alike = " and ".join(repr(row.cells[at]) for at in columns)
            raise Invalid(f"The columns {alike} mean the same. Rename or remove one.")
    return {name: columns[0] for name, columns in found.items()}


def _place(sheet: str | None, row: Row) -> str:
    return f"Row {row.number} of {sheet}" if sheet else f"Row {row.number}"


class _SourceNames:
    """People name a source in many ways. An exact name wins over a loose one."""

    def __init__(self, ctx: Context, project_id: str) -> None:
        self._exact: dict[str, set[str]] = defaultdict(set)
        self._loose: dict[str, set[str]] = defaultdict(set)
        listed = select(Source).where(readable(ctx.actor, project_id), Source.state.in_(LISTED))
        for source in ctx.db.scalars(listed):
            for name in filter(None, (source.ref, source.name, source.filename, source.url)):
                self._exact[_plain(name)].add(source.ref)
                self._loose[_plain(source.folder + name)].add(source.ref)
                self._loose[_plain(PurePath(name).stem)].add(source.ref)

    def ref_of(self, name: str) -> str:
        refs = self._exact.get(_plain(name)) or self._loose.get(_plain(name))
        if not refs:
            raise Invalid(f"There is no source named {name!r} that you can read.")
        if len(refs) > 1:
            raise Invalid(
                f"{len(refs)} sources are named {name!r}. Give its folder too, or its ref."
            )
        return next(iter(refs))


def _plain(name: str) -> str:
    return " ".join(name.casefold().replace("\\", "/").strip("/").split())


def _case(cells: dict[str, str], sources: _SourceNames) -> NewCase:
    if extra := cells.get("extra"):
        raise Invalid(f"It has more cells than the header, from {extra[:80]!r} on. {_QUOTE_IT}")
    values = {name: text for name, text in cells.items() if text.lower() not in _NOTHING}
    if "question" not in values:
        raise Invalid("The question is missing.")
    if source := values.get("source_ref"):
        values["source_ref"] = sources.ref_of(source)
    if page := values.get("page"):
        if not (number := _PAGE.fullmatch(page)):
            raise Invalid(f"The page {page!r} is not one page number.")
        values["page"] = re.sub(r"\D", "", number[1])
    try:
        return NewCase.model_validate(values)
    except ValidationError as error:
        raise Invalid(describe_problems(error.errors())) from None
