"""Workbooks: a reader per format fills a `Grid` per sheet, and `layout` finds the tables in it."""

from collections.abc import Iterator
from zipfile import is_zipfile

from citewell_knowledge.document import Block, BlockKind, Document
from citewell_knowledge.parsers.containers import Container
from citewell_knowledge.parsers.options import ParseJob
from citewell_knowledge.parsers.sheets.grid import CellBudget, Grid
from citewell_knowledge.parsers.sheets.layout import lay_out
from citewell_knowledge.parsers.signatures import SPREADSHEET_XML, head_of


def parse(job: ParseJob) -> Document:
    blocks: list[Block] = []
    warnings: list[str] = []
    for grid in _grids(job):
        if grid.hidden:
            warnings.append(
                f'The hidden sheet "{grid.name}" was left out. Unhide it to include it.'
            )
        elif content := lay_out(grid):
            blocks += [Block(BlockKind.HEADING, grid.name or "", 1, sheet=grid.name), *content]
        if grid.uncalculated:
            warnings.append(
                f'The sheet "{grid.name}" has formulas without saved results, which are shown as '
                "typed. Open the file in a spreadsheet program and save it to get their values."
            )
    return Document(tuple(blocks), warnings=tuple(warnings))


def _grids(job: ParseJob) -> Iterator[Grid]:
    """Each reader loads only when its format turns up."""
    budget = CellBudget(job)
    head = head_of(job.path)
    if head.startswith(b"PK") and is_zipfile(job.path):
        with Container(job.path) as container:
            if "content.xml" in container.namelist():
                from citewell_knowledge.parsers.sheets.ods import read_ods

                yield from read_ods(container, budget)
            else:
                from citewell_knowledge.parsers.sheets.xlsx import read_xlsx

                yield from read_xlsx(container, budget)
    elif SPREADSHEET_XML in head:
        from citewell_knowledge.parsers.sheets.xls import read_spreadsheet_xml

        yield from read_spreadsheet_xml(job.path, budget)
    else:
        from citewell_knowledge.parsers.sheets.xls import read_xls

        yield from read_xls(job.path, budget)
