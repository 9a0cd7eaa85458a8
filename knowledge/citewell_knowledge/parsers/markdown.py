"""Markdown, read by way of the HTML that it stands for."""

import re
from collections.abc import Sequence
from html import escape
from itertools import groupby

from lxml.html.defs import tags as html_tags
from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock, table
from markdown_it.rules_block.table import escapedSplit, getLine
from markdown_it.token import Token

from citewell_knowledge.document import Document
from citewell_knowledge.errors import UnreadableDocument
from citewell_knowledge.parsers.decoding import decode
from citewell_knowledge.parsers.html.walker import all_blocks
from citewell_knowledge.parsers.options import ParseJob
from citewell_knowledge.parsers.text import paragraphs

_FRONT_MATTER = re.compile(r"---[ \t]*\n(?=[\w-]+:)(.*?)\n(?:---|\.\.\.)[ \t]*(?:\n|$)", re.DOTALL)
_TITLE = re.compile(r"""^title:[ \t]*["']?(.*[^"'\s])""", re.MULTILINE)
_TAG = re.compile(r"\s*</?([A-Za-z][\w-]*)")
_KNOWN_TAGS = html_tags | {"picture", "main"}
_DEEPEST_LIST = 100
_DEEPEST = 2 * _DEEPEST_LIST  # A list and its item each count as a level.


def parse(job: ParseJob) -> Document:
    text = decode(job.path.read_bytes())
    front = _FRONT_MATTER.match(text)
    fields, body = (front[1], text[front.end() :]) if front else ("", text)
    title = _TITLE.search(fields)
    blocks = (*paragraphs(fields), *all_blocks(_renderer().render(body)))
    return Document(blocks, title=title[1] if title else None)


def _renderer() -> MarkdownIt:
    # At its own limit markdown-it drops the rest of the file, so ours comes first.
    renderer = MarkdownIt("commonmark", {"maxNesting": _DEEPEST + 3}).enable("table")
    renderer.block.ruler.before("table", "depth", _refuse_too_deep)
    renderer.block.ruler.at("table", _whole_table, {"alt": ["paragraph", "reference"]})
    for rule in ("html_inline", "html_block"):
        renderer.add_render_rule(rule, _markup_or_text)
    return renderer


def _refuse_too_deep(state: StateBlock, line: int, _end: int, _silent: bool) -> bool:
    if state.level > _DEEPEST:
        raise UnreadableDocument(
            f"Lists or quotations are nested more than {_DEEPEST_LIST} levels deep, at "
            f"“{getLine(state, line)[:40]}”. Flatten them and try again."
        )
    return False


def _whole_table(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """Markdown drops the cells that the header has no column for. They join the row's last."""
    first = len(state.tokens)
    if not table(state, start, end, silent):
        return False
    rows = groupby((t for t in state.tokens[first:] if t.type == "inline"), lambda t: t.map)
    for lines, row in rows:
        cells = list(row)
        typed = escapedSplit(getLine(state, (lines or [start])[0]).strip().removeprefix("|"))
        extra = filter(None, map(str.strip, typed[len(cells) :]))
        cells[-1].content = " | ".join([cells[-1].content, *extra])
    return True


def _markup_or_text(_: object, tokens: Sequence[Token], index: int, *__: object) -> str:
    """`<br>` is markup, but `<your name>` and `List<String>` are text."""
    content = tokens[index].content
    tag = _TAG.match(content)
    return escape(content) if tag and tag[1].lower() not in _KNOWN_TAGS else content
