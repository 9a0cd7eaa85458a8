"""Markdown, read by way of the HTML that it stands for."""

import re
from collections.abc import Sequence
from html import escape

from lxml.html.defs import tags as html_tags
from markdown_it import MarkdownIt
from markdown_it.token import Token

from citewell_knowledge.document import Document
from citewell_knowledge.parsers.decoding import decode
from citewell_knowledge.parsers.html.walker import all_blocks
from citewell_knowledge.parsers.options import ParseJob
from citewell_knowledge.parsers.text import paragraphs

_FRONT_MATTER = re.compile(r"---[ \t]*\n(?=[\w-]+:)(.*?)\n(?:---|\.\.\.)[ \t]*(?:\n|$)", re.DOTALL)
_TITLE = re.compile(r"""^title:[ \t]*["']?(.*[^"'\s])""", re.MULTILINE)
_TAG = re.compile(r"\s*</?([A-Za-z][\w-]*)")
_KNOWN_TAGS = html_tags | {"picture", "main"}


def parse(job: ParseJob) -> Document:
    text = decode(job.path.read_bytes())
    front = _FRONT_MATTER.match(text)
    fields, body = (front[1], text[front.end() :]) if front else ("", text)
    title = _TITLE.search(fields)
    blocks = (*paragraphs(fields), *all_blocks(_renderer().render(body)))
    return Document(blocks, title=title[1] if title else None)


def _renderer() -> MarkdownIt:
    renderer = MarkdownIt("commonmark", {"maxNesting": 100}).enable("table")
    for rule in ("html_inline", "html_block"):
        renderer.add_render_rule(rule, _markup_or_text)
    return renderer


def _markup_or_text(_: object, tokens: Sequence[Token], index: int, *__: object) -> str:
    """`<br>` is markup, but `<your name>` and `List<String>` are text."""
    content = tokens[index].content
    tag = _TAG.match(content)
    return escape(content) if tag and tag[1].lower() not in _KNOWN_TAGS else content
